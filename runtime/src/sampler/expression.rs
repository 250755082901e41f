//! Settings as the Rust that makes them.

use std::fmt;

use super::Nuts;
use crate::density::Rewrite;

/// The expression that gives the same draws on the same instruction set. It names the chains and
/// the draws, and whatever else changes the draws and is not the default.
impl fmt::Display for Nuts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let usual = Self::default();
        let call = |name: &str, argument: &dyn fmt::Debug| format!(".{name}({argument:?})");
        let calls = [
            self.seed.map(|seed| call("seed", &seed)),
            Some(call("chains", &self.chains)),
            Some(call("draws", &self.draws)),
            (self.thin != usual.thin).then(|| call("thin", &self.thin)),
            self.only_chains.as_ref().map(|chains| call("only_chains", chains)),
            self.warmup.map(|warmup| call("warmup", &warmup)),
            self.until_ess.map(|ess| call("until_ess", &ess)),
            (self.max_draws != usual.max_draws).then(|| call("max_draws", &self.max_draws)),
            (self.target_accept != usual.target_accept)
                .then(|| call("target_accept", &self.target_accept)),
            (self.max_depth != usual.max_depth).then(|| call("max_depth", &self.max_depth)),
            (self.metric != usual.metric).then(|| format!(".metric(Metric::{:?})", self.metric)),
        ];
        let starts = self.starts.iter().map(|(chain, name, value)| match chain {
            Some(chain) => format!(".start_chain({chain}, {name:?}, {value:?})"),
            None => format!(".start({name:?}, {value:?})"),
        });
        let off = Rewrite::ALL.into_iter().filter(|&rewrite| !self.binding.uses(rewrite));
        let off = off.map(|rewrite| format!(".without(Rewrite::{rewrite:?})"));
        f.write_str("Nuts::default()")?;
        calls.into_iter().flatten().chain(starts).chain(off).try_for_each(|call| f.write_str(&call))
    }
}
