//! How much memory a run's draws need, and whether there is that much.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::{Nuts, Task, Transition};

/// Asking the system takes longer than a small fit does.
const NEGLIGIBLE: f64 = 5e7;

/// What the system has to spare, if that is less than this many bytes. It may promise more than it
/// has, so a successful allocation shows nothing.
pub fn short_of(bytes: f64) -> Option<f64> {
    if bytes < NEGLIGIBLE {
        return None;
    }
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok().filter(|_| system.total_memory() > 0)?;
    let nothing = ProcessRefreshKind::nothing();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing);
    // A cgroup's free memory leaves out cached files, which would give way.
    let limits = system.process(own).and_then(|process| process.cgroup_limits());
    let allowed = limits.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let spare = (system.available_memory() + system.free_swap()).min(allowed) as f64;
    (spare < bytes).then_some(spare)
}

pub fn bytes_in_words(bytes: f64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB")];
    let (size, unit) = units.into_iter().find(|unit| bytes >= unit.0).unwrap_or((1e3, "kB"));
    format!("{:.1} {unit}", bytes / size)
}

/// The memory for some chains to keep so many draws each.
pub struct Need<'a> {
    pub task: &'a Task<'a>,
    pub chains: usize,
    pub draws: usize,
}

impl Need<'_> {
    fn bytes(&self, draws: usize) -> f64 {
        let summarised = self.task.selection.map_or(0, |selection| selection.summarised.len());
        // Each half of a chain has a mean and a sum of squares.
        let numbers = draws as f64 * self.task.stored_width() as f64
            + (self.task.room_to_finish() + 4 * summarised) as f64;
        self.chains as f64 * (8.0 * numbers + draws as f64 * size_of::<Transition>() as f64)
    }

    /// Why it cannot be met, if each chain holds `held` draws already.
    pub fn fault(&self, settings: &Nuts, held: usize) -> Option<String> {
        let bytes = self.bytes(self.draws);
        let taken = if held == 0 { 0.0 } else { self.bytes(held) };
        let most = match settings.max_memory {
            Some(most) => Some(most as f64).filter(|&most| most < bytes),
            None => short_of(bytes - taken).map(|spare| spare + taken),
        };
        most.map(|most| self.in_words(settings, Some(most)))
    }

    pub fn in_words(&self, settings: &Nuts, most: Option<f64>) -> String {
        let (Self { task, chains, draws }, bytes) = (self, self.bytes(self.draws));
        let limit = most.map_or("which is more than can be had".into(), |most| {
            format!("and only {} can be had", bytes_in_words(most))
        });
        // Half is left for the work that follows a fit.
        let factor = most.map_or(10.0, |most| (2.0 * bytes / most).ceil()).min(*draws as f64);
        let thin = settings.thin * factor as usize;
        let summaries = task.largest.map_or(String::new(), |name| {
            format!(
                ", or keep only running summaries of the large variables, with \
                 `sample_summarising(&nuts, &[{name:?}])`"
            )
        });
        format!(
            "{chains} chain(s) of {draws} draws of {} unknowns need {} of memory, {limit}. Keep \
             fewer draws by thinning, as with `.thin({thin})`{summaries}",
            task.stored_width(),
            bytes_in_words(bytes),
        )
    }
}
