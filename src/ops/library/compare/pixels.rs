//! Looks at the frames of two recordings: to tell misread lines from different ones, and to compare paired screens.
//!
//! Screens are compared as thumbnails. Four samples of each mask whatever blinks. Lasting dynamic regions and the boxes
//! of lines that differ are ignored.

use anyhow::Result;
use screenmind_core::colour::describe;
use screenmind_core::geometry::Rect;
use screenmind_core::time::{ROUNDING, to_millisecond};
use screenmind_story::comparison::{Alignment, Difference, Kind, Screen, Sighting};
use screenmind_story::{Story, comparison};
use screenmind_system::task::Task;
use screenmind_vision::frame::Frame;
use screenmind_vision::picture::comparison::{Region, regions, thumbnail};
use screenmind_vision::picture::ink::Ink;

use crate::ops::library::footage::Footage;
use crate::report::counted;
use crate::store::home::Home;
use crate::store::sessions::Stored;

/// How many pairs of screens have their thumbnails in memory at once.
const BATCH: usize = 48;
/// The most lines whose pixels are looked at. With more, the recordings differ anyway.
const MOST_LINES: usize = 300;
/// The times at which a screen is sampled, in seconds before its end. They span one blink of a caret.
const SAMPLES: [f64; 4] = [0.15, 0.4, 0.65, 0.9];
/// The least text similarity, from 0 to 1, at which two screens' pictures are compared. Below it they differ anyway.
const SAME_SCREEN: f32 = 0.7;

pub struct Pixels<'a> {
    pub home: &'a Home,
    pub stored: [&'a Stored; 2],
    pub stories: [&'a Story<'a>; 2],
    pub task: &'a Task,
}

impl Pixels<'_> {
    /// Why the two cannot be compared pixel by pixel, if they cannot.
    pub fn lack(&self) -> Result<Option<String>> {
        let [a, b] = self.stored.map(|it| (it.session.about.source.width, it.session.about.source.height));
        if a != b {
            return Ok(Some(format!("A is {}x{} and B is {}x{}", a.0, a.1, b.0, b.1)));
        }
        for stored in self.stored {
            if let Some(lack) = Footage::open(self.home, stored, self.task)?.lack() {
                return Ok(Some(lack.to_owned()));
            }
        }
        Ok(None)
    }

    /// Removes the differences in text whose pixels are the same.
    pub fn drop_misreadings(&self, differences: &mut Vec<Difference>) -> Result<()> {
        let mut same = self.are_same(&Vec::from_iter(differences.iter().filter_map(|it| it.sightings)))?.into_iter();
        differences.retain(|it| it.sightings.is_none() || same.next() != Some(true));
        Ok(())
    }

    /// How many of the lines that `side` could not read may differ: the rest have the same pixels in both.
    pub fn unread_and_unlike(&self, side: usize, alignment: &Alignment) -> Result<usize> {
        let sightings = comparison::unread_sightings(self.stories, side, alignment);
        Ok(sightings.len() - self.are_same(&sightings)?.into_iter().filter(|&is_same| is_same).count())
    }

    /// For the first `MOST_LINES` places, whether they look the same in both.
    fn are_same(&self, places: &[[Sighting; 2]]) -> Result<Vec<bool>> {
        let checked = &places[..places.len().min(MOST_LINES)];
        let inks = |side: usize| {
            let times = Vec::from_iter(checked.iter().flat_map(|it| it[side].times));
            self.at_each(side, &times, |at, frame| {
                Ok(Ink::of(frame, checked[at / 2][side].bounds, checked[at / 2][side].pointers[at % 2]))
            })
        };
        let (a, b) = (inks(0)?, inks(1)?);
        Ok(a.chunks(2).zip(b.chunks(2)).map(|(a, b)| a.iter().any(|a| b.iter().any(|b| a.is_same(b)))).collect())
    }

    /// The regions that differ between the pictures of paired screens, apart from those that `known` already reports.
    pub fn differences(
        &self,
        alignment: &Alignment,
        known: &[Difference],
        not_compared: &mut Vec<String>,
    ) -> Result<Vec<Difference>> {
        let moments = |Screen { range, .. }: &Screen| {
            SAMPLES.map(|back| (range.end - back).max(range.start + range.length().min(0.4) / 2.0))
        };
        // Where no text differs, screens can be unlike only by misreadings.
        let least = if known.is_empty() { 0.0 } else { SAME_SCREEN };
        let mut alike =
            Vec::from_iter(alignment.pairs.iter().filter(|it| it.1 >= least).map(|it| it.0.each_ref().map(moments)));
        let ends = self.stories.map(|story| SAMPLES.map(|back| (story.range.end - back / 2.0).max(story.range.start)));
        let has_ends = alike.last().is_some_and(|last| (0..2).all(|side| ends[side][0] - last[side][0] < SAMPLES[1]));
        alike.extend((known.is_empty() && !alike.is_empty() && !has_ends).then_some(ends));
        let with_boxes = |times: &[[f64; 4]; 2]| {
            Some((*times, comparison::explained(self.stories, alignment, times.map(|it| it[0]))?))
        };
        let pairs = Vec::from_iter(alike.iter().filter_map(with_boxes));
        not_compared.extend((pairs.len() < alike.len()).then(|| {
            format!(
                "The pictures of {}, whose text is in other places in the two.",
                counted(alike.len() - pairs.len(), "screen")
            )
        }));
        let dynamic = self.stories.map(|story| comparison::animated(story, alignment)).concat();
        not_compared
            .extend(dynamic.first().map(|first| format!("The picture where it keeps moving, such as {first}.")));
        let (size, mut found) = (self.stored[0].session.picture_at(0.0), Vec::<Difference>::new());
        for batch in pairs.chunks(BATCH) {
            let thumbnails = |side: usize| {
                self.at_each(side, &Vec::from_iter(batch.iter().flat_map(|it| it.0[side])), |_, frame| thumbnail(frame))
            };
            let (a, b) = (thumbnails(0)?, thumbnails(1)?);
            let is_told = |bounds: Rect, found: &[Difference]| {
                known.iter().chain(found).any(|it| it.bounds.is_some_and(|other| other.grow(8, 8).overlaps(bounds)))
            };
            let mut differing = Vec::new();
            for ((times, explained), (a, b)) in batch.iter().zip(a.chunks(SAMPLES.len()).zip(b.chunks(SAMPLES.len()))) {
                let (times, mut own) =
                    (times.map(|it| it[0]), regions([a, b], size, &[&explained[..], &dynamic].concat())?);
                own.retain(|it| {
                    !is_told(it.bounds, &found)
                        && !comparison::is_incidental(self.stories, times, it.bounds, it.colours)
                });
                differing.extend(own.into_iter().map(|region| (times, region)));
            }
            for ((times, region), is_of_pace) in differing.iter().zip(self.are_of_pace(&differing)?) {
                if !is_of_pace && !is_told(region.bounds, &found) {
                    let colours = region.colours.map(|it| Some(describe(it)));
                    found.push(Difference::new(Kind::Picture, times.map(to_millisecond), colours, Some(region.bounds)));
                }
            }
        }
        Ok(found)
    }

    /// For each region, whether one recording has yet to make there the very change that the other has just made.
    fn are_of_pace(&self, regions: &[([f64; 2], Region)]) -> Result<Vec<bool>> {
        let moments = Vec::from_iter(regions.iter().map(|(times, region)| {
            [0, 1].map(|side| comparison::other_moments(self.stories[side], times[side], region.bounds))
        }));
        // For each region, whether `side` looked as the other does before its own moment, and whether it does after.
        let likenesses = |side: usize| {
            let (mut asked, mut times) = (Vec::new(), Vec::new());
            for (at, way) in (0..regions.len()).flat_map(|at| [(at, 0), (at, 1)]) {
                let own = moments[at][side][way].iter().filter(|_| !moments[at][1 - side][1 - way].is_empty());
                times.extend(own);
                asked.resize(times.len(), (at, way));
            }
            let answers = self
                .at_each(side, &times, |at, frame| Ok(regions[asked[at].0].1.is_as_in(1 - side, &thumbnail(frame)?)))?;
            let mut alike = vec![[false; 2]; regions.len()];
            asked.iter().zip(answers).for_each(|(&(at, way), is_alike)| alike[at][way] |= is_alike);
            anyhow::Ok(alike)
        };
        Ok(likenesses(0)?.iter().zip(likenesses(1)?).map(|(a, b)| (a[0] && b[1]) || (a[1] && b[0])).collect())
    }

    /// The result of `work` on one side's frame at each of `times`, which may be in any order. It is given the index.
    fn at_each<T>(&self, side: usize, times: &[f64], work: impl Fn(usize, &Frame) -> Result<T>) -> Result<Vec<T>> {
        if times.is_empty() {
            return Ok(Vec::new());
        }
        let mut footage = Footage::open(self.home, self.stored[side], self.task)?;
        footage.times_until(self.stories[side].range.end)?;
        let mut order = Vec::from_iter(0..times.len());
        order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        let (mut results, mut next) = (Vec::new(), order.iter());
        footage.each(&Vec::from_iter(order.iter().map(|&at| times[at])), ROUNDING, |frame| {
            next.next().map_or(Ok(()), |&at| work(at, frame).map(|result| results.push((at, result))))
        })?;
        anyhow::ensure!(results.len() == times.len(), "Some frames of {} could not be decoded.", self.stored[side].id);
        results.sort_by_key(|it| it.0);
        Ok(results.into_iter().map(|it| it.1).collect())
    }
}
