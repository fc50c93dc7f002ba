//! Work that is polled in place, and moves to a task of its own only if it is dropped unfinished.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio_util::task::TaskTracker;

pub struct Detachable<'a, F: Future<Output: Send> + Send + 'static, G: Fn() -> bool> {
    tasks: &'a TaskTracker,
    /// Asked on drop. False cancels the work.
    goes_on: G,
    work: Option<Pin<Box<F>>>,
}

impl<'a, F: Future<Output: Send> + Send + 'static, G: Fn() -> bool> Detachable<'a, F, G> {
    pub fn new(tasks: &'a TaskTracker, goes_on: G, work: F) -> Self {
        Self { tasks, goes_on, work: Some(Box::pin(work)) }
    }
}

impl<F: Future<Output: Send> + Send + 'static, G: Fn() -> bool + Unpin> Future for Detachable<'_, F, G> {
    type Output = F::Output;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let Some(work) = &mut self.work else { return Poll::Pending };
        let output = ready!(work.as_mut().poll(context));
        self.work = None;
        Poll::Ready(output)
    }
}

impl<F: Future<Output: Send> + Send + 'static, G: Fn() -> bool> Drop for Detachable<'_, F, G> {
    fn drop(&mut self) {
        if let Some(work) = self.work.take().filter(|_| (self.goes_on)() && !std::thread::panicking())
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            self.tasks.spawn_on(work, &runtime);
        }
    }
}
