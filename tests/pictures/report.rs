//! The report, read as the XML that it also is.

use lacuna::prelude::*;
use roxmltree::{Document, Node, ParsingOptions};

use crate::clinic::{CLINIC, MILK, SITES};
use crate::support::nuts;

struct Report(String);

impl Report {
    fn new<M>(fit: &Fit<M>) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        fit.report(&file).unwrap();
        Self(std::fs::read_to_string(&file).unwrap())
    }

    fn document(&self) -> Document<'_> {
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        Document::parse_with_options(&self.0, options).unwrap()
    }

    /// The text of each element with this tag.
    fn all(&self, tag: &str) -> Vec<String> {
        let text = |node: Node| {
            node.descendants().filter(Node::is_text).flat_map(|own| own.text()).collect()
        };
        self.document().descendants().filter(|node| node.has_tag_name(tag)).map(text).collect()
    }

    #[track_caller]
    fn assert_has(&self, tag: &str, words: &str) {
        assert!(self.all(tag).iter().any(|text| text.contains(words)), "{:?}", self.all(tag));
    }
}

#[test]
fn a_report_has_the_model_the_findings_and_what_repeats_them() {
    let report = Report::new(&MILK);
    report.assert_has("strong", "No sign of trouble");
    report.assert_has("li", "neocortex ~ Normal(a_n + g_m * ln(mass), sigma_n)");
    report.assert_has("tr", "neocortex122941%");
    report
        .assert_has("tr", &format!("b_n{:.2}", MILK.draws(crate::support::milk::Milk::b_n).mean()));
    report.assert_has("dd", &MILK.settings().to_string());
    report.assert_has("dd", env!("CARGO_PKG_VERSION"));
    for caption in [
        "Patterns",
        "Posterior of",
        "kcal against neocortex",
        "Predictive check of kcal",
        "Pareto k of kcal",
        "Traces",
        "Ranks",
        "Pairs",
    ] {
        report.assert_has("figcaption", caption);
    }
}

#[test]
fn labels_stay_text_and_nothing_is_fetched() {
    let report = Report::new(&CLINIC);
    report.assert_has("td", SITES[0]);
    report.assert_has("p", "unit = 1");
    for node in report.document().descendants() {
        assert!(!["script", "link", "img", "a", "b"].contains(&node.tag_name().name()));
        assert!(!node.attributes().any(|own| ["src", "href"].contains(&own.name())));
    }
    assert!(!report.0.contains("url(") && !report.0.contains("@import"));
}

#[test]
fn a_report_of_doubtful_or_refused_draws_says_so_first() {
    let short = Report::new(&crate::support::published_milk().sample(&nuts().draws(50)).unwrap());
    short.assert_has("strong", "reasons to doubt");
    assert!(short.all("section")[0].contains("ESS is under 400"));

    model! { struct TwoModes { y: Vec<f64> } y ~ Normal(m * m, 0.1); m ~ Normal(0, 10); }
    let error = TwoModes { y: vec![25.0] }.sample(&nuts().chains(16).draws(100)).unwrap_err();
    let refused = Report::new(&error.fit::<TwoModes>().unwrap());
    refused.assert_has("strong", "do not describe the posterior");
    assert!(refused.all("section")[0].contains("The chains disagree about m"));
}
