//! A run's settings as names and values, which outlive any layout of [`Nuts`].

use crate::density::Rewrite;
use crate::math::InstructionSet;
use crate::sampler::{Metric, Nuts, Run};

const METRICS: [(Metric, &str); 3] =
    [(Metric::Auto, "auto"), (Metric::Diagonal, "diagonal"), (Metric::Dense, "dense")];

/// What a run's pairs say.
pub struct Settings {
    pub nuts: Nuts,
    pub seed: u64,
    pub is_quap: bool,
    pub cut_short: Option<String>,
}

/// Defaults are written too, since a later release may change them.
pub fn pairs(run: &Run) -> Vec<(String, String)> {
    let nuts = &run.settings;
    let metric = METRICS.iter().find(|(metric, _)| *metric == nuts.metric);
    let mut pairs = Vec::new();
    let mut add = |name: &str, value: &dyn ToString| pairs.push((name.into(), value.to_string()));
    add("method", &if run.is_quap { "quap" } else { "nuts" });
    add("seed", &run.seed);
    add("chains", &nuts.chains);
    add("draws", &nuts.draws);
    add("thin", &nuts.thin);
    add("max_draws", &nuts.max_draws);
    add("target_accept", &nuts.target_accept);
    add("max_depth", &nuts.max_depth);
    add("metric", &metric.expect("Lacuna's bug: a metric has no name").1);
    nuts.warmup.iter().for_each(|warmup| add("warmup", warmup));
    nuts.until_ess.iter().for_each(|ess| add("until_ess", ess));
    nuts.only_chains.iter().flatten().for_each(|chain| add("only_chain", chain));
    for (chain, name, value) in &nuts.starts {
        let chain = chain.map_or("all".into(), |chain| chain.to_string());
        add("start", &format!("{chain} {value} {name}"));
    }
    let off = Rewrite::ALL.into_iter().filter(|&rewrite| !nuts.binding.uses(rewrite));
    off.for_each(|rewrite| add("without", &format!("{rewrite:?}")));
    run.cut_short.iter().for_each(|why| add("cut_short", why));
    pairs
}

/// `None` unless they are settings with which a run could have been made.
pub fn parse(pairs: &[(String, String)], instruction_set: &str) -> Option<Settings> {
    let mut sets = InstructionSet::available().into_iter();
    let set = sets.find(|set| set.to_string() == instruction_set);
    let mut nuts = Nuts::default().instruction_set(set.unwrap_or_else(InstructionSet::widest));
    let (mut is_quap, mut cut_short) = (false, None);
    for (name, value) in pairs {
        let count = value.parse::<usize>().ok();
        match name.as_str() {
            "method" => is_quap = ["nuts", "quap"].iter().position(|name| name == value)? == 1,
            "seed" => nuts.seed = Some(value.parse().ok()?),
            "chains" => nuts.chains = count?,
            "draws" => nuts.draws = count?,
            "thin" => nuts.thin = count?,
            "max_draws" => nuts.max_draws = count?,
            "target_accept" => nuts.target_accept = value.parse().ok()?,
            "max_depth" => nuts.max_depth = count?,
            "metric" => nuts.metric = METRICS.iter().find(|(_, name)| name == value)?.0,
            "warmup" => nuts.warmup = Some(count?),
            "until_ess" => nuts.until_ess = Some(count?),
            "only_chain" => nuts.only_chains.get_or_insert_default().push(count?),
            "start" => {
                let (chain, rest) = value.split_once(' ')?;
                let (value, name) = rest.split_once(' ')?;
                let chain = if chain == "all" { None } else { Some(chain.parse().ok()?) };
                nuts.starts.push((chain, name.into(), value.parse().ok()?));
            }
            // A rewrite that is gone is off anyway.
            "without" => {
                let named = Rewrite::ALL.into_iter().filter(|own| format!("{own:?}") == *value);
                nuts = named.fold(nuts, Nuts::without);
            }
            "cut_short" => cut_short = Some(value.clone()),
            _ => return None,
        }
    }
    nuts.check_alone().ok()?;
    Some(Settings { seed: nuts.seed?, nuts, is_quap, cut_short })
}
