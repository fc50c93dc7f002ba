//! What tests see of the shop's traffic, and how they disturb it.

use std::collections::VecDeque;
use std::time::Duration;

use http::Method;

use super::wire::Request;

const REMEMBERED_REQUESTS: usize = 256;

/// How a request goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The web server's HTML error page, without doing the work.
    Status(u16),
    /// That page, after doing the work.
    StatusAfterWork(u16),
    /// The connection closes without an answer, after doing the work.
    HangUp,
}

#[derive(Default)]
pub struct Traffic {
    pub recent: VecDeque<Request>,
    pub total: usize,
    pub in_flight: usize,
    pub peak_in_flight: usize,
    pub delay: Duration,
    pub planned_failures: Vec<(Method, String, Failure)>,
}

impl Traffic {
    /// Notes a request's arrival and says whether it is to fail.
    pub fn begin(&mut self, request: &Request) -> Option<Failure> {
        if self.recent.len() == REMEMBERED_REQUESTS {
            self.recent.pop_front();
        }
        self.recent.push_back(request.clone());
        self.total += 1;
        self.in_flight += 1;
        self.peak_in_flight = self.peak_in_flight.max(self.in_flight);

        let matches =
            |(method, path, _): &(Method, String, _)| *method == request.method && request.path.ends_with(path);
        let planned = self.planned_failures.iter().position(matches)?;
        Some(self.planned_failures.remove(planned).2)
    }

    pub fn end(&mut self) {
        self.in_flight -= 1;
    }
}
