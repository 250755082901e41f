//! A progress bar for runs that take a while, on a terminal only.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_secs(1);

pub struct Progress {
    /// None if there is no terminal to draw on.
    bar: Option<ProgressBar>,
    show_from: Instant,
    done: AtomicU64,
    styled: OnceLock<()>,
}

impl Progress {
    pub fn on_stderr(iterations: usize) -> Self {
        Self::new(iterations, ProgressDrawTarget::stderr(), Instant::now() + DELAY)
    }

    /// A bar draws nothing until it is first moved.
    fn new(iterations: usize, target: ProgressDrawTarget, show_from: Instant) -> Self {
        let bar = (!target.is_hidden())
            .then(|| ProgressBar::with_draw_target(Some(iterations as u64), target));
        let bar = bar.map(|bar| bar.with_finish(ProgressFinish::AndClear));
        Self { bar, show_from, done: AtomicU64::new(0), styled: OnceLock::new() }
    }

    pub fn tick(&self) {
        let Some(bar) = &self.bar else { return };
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if Instant::now() >= self.show_from {
            self.styled.get_or_init(|| {
                let style = ProgressStyle::with_template(
                    "sampling {wide_bar} {percent}%, {elapsed} so far",
                );
                bar.set_style(style.expect("the template is valid"));
            });
            bar.set_position(done);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use indicatif::InMemoryTerm;

    fn half_done(show_from: Instant) -> (Progress, InMemoryTerm) {
        let terminal = InMemoryTerm::new(4, 60);
        let progress =
            Progress::new(2, ProgressDrawTarget::term_like(Box::new(terminal.clone())), show_from);
        progress.tick();
        (progress, terminal)
    }

    #[test]
    fn a_long_run_shows_a_bar_and_then_clears_it() {
        let (progress, terminal) = half_done(Instant::now());
        assert!(terminal.contents().starts_with("sampling") && terminal.contents().contains("50%"));
        drop(progress);
        assert_eq!(terminal.contents(), "");
    }

    #[test]
    fn a_short_run_writes_nothing() {
        let (progress, terminal) = half_done(Instant::now() + 3600 * DELAY);
        drop(progress);
        assert!(!terminal.moves_since_last_check().contains("Str("));
    }
}
