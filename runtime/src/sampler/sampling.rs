//! A run under way: its chains on their threads, their checkpoints, and how it ends.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::chain::Sampler;
use super::checkpoint::{self, Checkpoints};
use super::memory::Need;
use super::watch::Watch;
use super::{Chain, Nuts, Progress, Run, Target, Task};
use crate::error::caught;
use crate::{Error, Result};

/// A chain samples for at least this many times as long as its last checkpoint took to write.
const PATIENCE: u32 = 9;

pub struct Sampling<'t> {
    pub run: Run,
    settings: &'t Nuts,
    task: Task<'t>,
    samplers: Vec<Sampler<'t>>,
    checkpoints: Option<Checkpoints<'t>>,
}

impl<'t> Sampling<'t> {
    /// Warms up and takes the draws that the settings ask for, or goes on from their checkpoint.
    /// `target` makes one for each chain.
    pub fn new(
        settings: &'t Nuts,
        task: Task<'t>,
        target: &dyn Fn() -> Box<dyn Target + 't>,
    ) -> Result<Self> {
        settings.check(task.shape)?;
        let (indices, draws) = (settings.chain_indices(), settings.draws / settings.thin);
        let need = Need { task: &task, chains: indices.len(), draws };
        if let Some(fault) = need.fault(settings, 0) {
            return Err(Error::Settings(fault));
        }
        let seed = match settings.seed {
            Some(seed) => seed,
            None => checkpoint::seed(settings)?.unwrap_or_else(|| rand::random::<u32>().into()),
        };
        let dimension = task.selection.map_or(task.shape.dimension, |kept| kept.dimension);
        let mut run = Run::new(settings, seed, [dimension, task.stored_width()], Vec::new());
        let (checkpoints, mut samplers) = (Checkpoints::new(settings, &run, task)?, Vec::new());
        for index in indices {
            let mut sampler = Sampler::new(settings, task, target(), (seed, index));
            let saved = checkpoints.as_ref().map(|all| all.restore(index, &mut sampler));
            let new = || Chain { index, ..Chain::default() };
            run.chains.push(saved.transpose()?.flatten().unwrap_or_else(new));
            samplers.push(sampler);
        }
        // A checkpoint may be from a later round of `until_ess`.
        let goal = samplers.iter().map(|sampler| sampler.course.goal).fold(draws, usize::max);
        let mut sampling = Self { run, settings, task, samplers, checkpoints };
        sampling.reserve(goal).map_err(Error::Settings)?;
        sampling.sample_to(goal)?;
        Ok(sampling)
    }

    /// Goes on until each chain has kept this many draws, if memory allows.
    pub fn extend(&mut self, goal: usize) -> Result<()> {
        let need = Need { task: &self.task, chains: self.samplers.len(), draws: goal };
        let fault = need.fault(self.settings, self.run.draws());
        self.run.cut_short = fault
            .or_else(|| self.reserve(goal).err())
            .map(|fault| format!("stopped short of `until_ess`, since {fault}"));
        if self.run.cut_short.is_none() { self.sample_to(goal) } else { Ok(()) }
    }

    fn reserve(&mut self, draws: usize) -> Result<(), String> {
        let need = Need { task: &self.task, chains: self.samplers.len(), draws };
        let numbers =
            draws.saturating_mul(self.run.width).saturating_add(self.task.room_to_finish());
        self.run.chains.iter_mut().try_for_each(|Chain { positions, transitions, .. }| {
            (positions.try_reserve_exact(numbers.saturating_sub(positions.len())))
                .and(transitions.try_reserve_exact(draws.saturating_sub(transitions.len())))
                .map_err(|_| need.in_words(self.settings, None))
        })
    }

    fn sample_to(&mut self, goal: usize) -> Result<()> {
        let (samplers, chains) = (self.samplers.drain(..), self.run.chains.drain(..));
        let each = Vec::from_iter(samplers.zip(chains));
        let left = each.iter().map(|(sampler, chain)| sampler.iterations_left(chain, goal));
        let (progress, failed) = (Progress::on_stderr(left.sum()), AtomicBool::new(false));
        let (control, checkpoints) = (&self.settings.control, self.checkpoints.as_ref());
        let each = self.settings.for_each(each, |_, (mut sampler, mut chain)| {
            let due = checkpoints.map(|_| Instant::now());
            let mut watch = Watch {
                progress: &progress,
                cancel: control.cancel.as_deref(),
                failed: &failed,
                due,
            };
            let result = caught(|| {
                while !watch.must_stop() && sampler.course.finished < goal {
                    sampler.go_on(&mut chain, goal, &watch)?;
                    if let Some(checkpoints) = checkpoints {
                        let start = Instant::now();
                        checkpoints.write(&sampler, &chain)?;
                        let wait = control.interval.max(PATIENCE * start.elapsed());
                        watch.due = Instant::now().checked_add(wait);
                    }
                }
                sampler.finish(&mut chain);
                Ok(())
            });
            // After other errors every chain runs on, so that timing cannot decide which is reported.
            if let Err(Error::Panic(_) | Error::Io { .. }) = result {
                failed.store(true, Ordering::Relaxed);
            }
            result.map(|()| (sampler, chain))
        })?;
        (self.samplers, self.run.chains) = each.into_iter().collect::<Result<_>>()?;
        if self.run.chains.iter().any(|chain| chain.transitions.len() < goal) {
            self.keep_what_there_is()?;
        }
        Ok(())
    }

    /// The most draws that can be had from chains of one length.
    fn keep_what_there_is(&mut self) -> Result<()> {
        let Run { chains, width, cut_short, .. } = &mut self.run;
        let mut lengths = Vec::from_iter(chains.iter().map(|chain| chain.transitions.len()));
        lengths.sort_unstable_by(|a, b| b.cmp(a));
        let best = lengths.into_iter().zip(1..).max_by_key(|(length, count)| length * count);
        let Some((length @ 1.., _)) = best else {
            return Err(Error::Unfinished {
                report: "the run was cancelled before its first draw".into(),
                draws: Box::new(()),
            });
        };
        chains.retain(|chain| chain.transitions.len() >= length);
        for chain in chains {
            chain.transitions.truncate(length);
            chain.positions.truncate(length * *width);
        }
        *cut_short = Some("was cancelled".into());
        Ok(())
    }
}
