//! Joins the sightings of two legs of a video, both of which saw the moments around their seam.

use super::Reading;
use super::likeness::Letters;
use super::sighting::Sighting;
use super::span::Place;
use crate::clock::to_millisecond;

/// Two finds of one line differ by up to this many pixels, and two readings of it by this share of their letters.
const SAME_PLACE: i32 = 4;
const SAME_TEXT: f64 = 0.25;

/// A line that both legs have in one place becomes one sighting, with the earlier reading. Any other is cut at the
/// seam, and left to be joined by its text, as lines in motion are.
pub fn stitch(sightings: &mut Vec<Sighting>, later: Vec<Sighting>, seam: f64, readings: &[Reading]) {
    sightings.retain(|sighting| sighting.start() <= seam);
    let (mut across, after): (Vec<_>, Vec<_>) =
        later.into_iter().filter(|sighting| sighting.end > seam).partition(|sighting| sighting.start() <= seam);
    let letters = |sighting: &Sighting| Letters::of(&readings[sighting.reading].text);
    // What was brief has been seen to its end by the earlier leg.
    across.retain(|sighting| !sighting.fleeting);
    for sighting in &mut across {
        let gone = sighting.places.partition_point(|place| place.time <= seam) - 1;
        sighting.places.drain(..gone);
        sighting.places[0] = Place { time: to_millisecond(seam + 0.001), ..sighting.places[0] };
    }
    for own in sightings.iter_mut().filter(|sighting| sighting.end > seam && !sighting.fleeting) {
        own.places.retain(|place| place.time <= seam);
        own.end = to_millisecond(seam + 0.001);
        let is_same = |other: &Sighting| {
            other.places[0].bounds.distance(own.last_place().bounds) <= SAME_PLACE
                && letters(other).differs_by_at_most(&letters(own), SAME_TEXT)
        };
        if let Some(other) = across.iter().position(is_same).map(|at| across.remove(at)) {
            own.places.extend(&other.places[1..]);
            (own.end, own.still) = (other.end, own.still.max(other.still));
        }
    }
    sightings.extend(across.into_iter().chain(after));
}
