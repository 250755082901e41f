//! What a piece of work came from, so that it is never joined to work that came from anything else.

use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

/// Their order does not matter.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Facts(Vec<Fact>);

#[derive(Clone, Serialize, Deserialize)]
struct Fact {
    /// Such as "model" or "data".
    topic: String,
    shown: String,
    /// What is compared.
    key: String,
}

impl Facts {
    pub fn with(self, topic: &str, text: impl ToString) -> Self {
        self.with_key(topic, text.to_string(), text.to_string())
    }

    pub fn with_key(mut self, topic: &str, shown: String, key: String) -> Self {
        self.0.push(Fact { topic: topic.into(), shown, key });
        self
    }

    /// How these differ from the facts of what is called `name`, as a sentence about "it".
    pub fn difference(&self, other: &Self, name: &str) -> Option<String> {
        let (ours, theirs) = (self.not_in(other), other.not_in(self));
        let all = self.0.iter().chain(&other.0).map(|fact| &fact.topic);
        let topics = HashSet::<_>::from_iter(ours.iter().chain(&theirs).map(|fact| &fact.topic));
        let topic = all.into_iter().find(|topic| topics.contains(topic))?;
        let own = ours.into_iter().find(|fact| fact.topic == *topic);
        // Of several, the counterpart is the one that starts in the same way.
        let likeness = |fact: &&Fact| {
            let pairs = own.iter().flat_map(|own| own.shown.chars().zip(fact.shown.chars()));
            pairs.take_while(|(a, b)| a == b).count()
        };
        let counterpart =
            theirs.into_iter().filter(|fact| fact.topic == *topic).rev().max_by_key(likeness);
        let how = match (own, counterpart) {
            (Some(own), Some(its)) => {
                format!("it has {} where {name} has {}", own.shown, its.shown)
            }
            (Some(own), None) => format!("it has {}, which {name} lacks", own.shown),
            (None, its) => format!("it lacks {}, which {name} has", its?.shown),
        };
        Some(format!("it differs from {name} in its {topic}: {how}"))
    }

    fn not_in(&self, other: &Self) -> Vec<&Fact> {
        let mut counts: HashMap<(&str, &str), isize> = HashMap::new();
        other.0.iter().for_each(|fact| *counts.entry((&fact.topic, &fact.key)).or_default() += 1);
        let mut unmatched = Vec::new();
        for fact in &self.0 {
            let count = counts.entry((&fact.topic, &fact.key)).or_default();
            *count -= 1;
            unmatched.extend((*count < 0).then_some(fact));
        }
        unmatched
    }
}
