//! Threads with names, which logs, panics and profilers show.

use std::thread::{Builder, JoinHandle, Scope, ScopedJoinHandle};

pub fn spawn<T: Send + 'static>(name: &str, work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    Builder::new().name(name.to_owned()).spawn(work).expect("the system allows another thread")
}

pub fn spawn_in<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    name: &str,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    Builder::new().name(name.to_owned()).spawn_scoped(scope, work).expect("the system allows another thread")
}

/// `work` for each number below `count`, in order, on at most so many threads.
pub fn map_in_parallel<T: Send>(count: usize, threads: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (share, work, stage) = (count.div_ceil(threads.max(1)).max(1), &work, &tracing::Span::current());
    std::thread::scope(|scope| {
        let part = move |from: usize| stage.in_scope(|| Vec::from_iter((from..count.min(from + share)).map(work)));
        let parts = Vec::from_iter((0..count).step_by(share).map(|from| spawn_in(scope, "worker", move || part(from))));
        parts
            .into_iter()
            .flat_map(|part| part.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
