//! One page that says what was fitted, how far to trust it, what it found and how to repeat it.

use std::path::Path;

use super::html::{self, element, escaped, prose};
use super::report_plots;
use super::tables::{Tabular, write_text};
use crate::analysis::{Detail, Sheet};
use crate::data::Element;
use crate::density::spec::{Kind, Variable};
use crate::error::shown;
use crate::fit::{Fitted, faults};
use crate::{Fit, Missingness, Plot, Result, Summary};

/// A summary with more rows than this is given only in brief.
const MAX_ROWS: usize = 2000;

impl<M> Fit<M> {
    /// Writes one HTML file, which needs no network and runs no script. It has the verdict on
    /// convergence, the model, the missingness, the summary, the plots that apply, and the seed,
    /// version and settings that repeat the fit.
    ///
    /// # Errors
    ///
    /// If the file cannot be written. Any earlier file at that path is then left as it was.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("heights.html");
    /// heights.sample(&Nuts::default().seed(1))?.report(&path)?;
    /// assert!(std::fs::read_to_string(&path)?.contains("height ~ Normal(mu, sigma)"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn report(&self, path: impl AsRef<Path>) -> Result<()> {
        write_text(path.as_ref(), &page(&self.fitted, &self.summary()))
    }
}

fn page(fitted: &Fitted, summary: &Summary) -> String {
    let sections = [
        ("Convergence", verdict(fitted, summary)),
        ("Model", model(fitted)),
        ("Missing data", missingness(fitted, summary)),
        ("Summary", tables(summary)),
        ("Estimates", figures(report_plots::estimates(fitted))),
        ("Checks of the model", figures(report_plots::checks(fitted))),
        ("Checks of the sampler", figures(report_plots::chains(fitted, summary))),
        ("To repeat this", provenance(fitted)),
    ];
    let sections = sections.into_iter().filter(|(_, body)| !body.is_empty());
    let body = sections
        .map(|(title, body)| format!("<section>\n{}{body}</section>\n", element("h2", title)));
    format!(
        include_str!("report.html"),
        name = escaped(fitted.dataset.spec.name),
        style = include_str!("report.css"),
        sections = String::from_iter(body)
    )
}

fn verdict(fitted: &Fitted, summary: &Summary) -> String {
    let (posterior, rows) = (&fitted.posterior, summary.rows());
    let refusal = faults(posterior);
    let (class, headline) = match () {
        () if refusal.is_some() => ("refused", "These draws do not describe the posterior."),
        () if !summary.trouble().is_empty() => {
            ("doubtful", "There are reasons to doubt these draws.")
        }
        () if posterior.run().is_quap => (
            "doubtful",
            "These draws are from a quadratic approximation, whose accuracy was not checked.",
        ),
        () => ("sound", "No sign of trouble."),
    };
    let rhat = rows.iter().map(|row| row.rhat).fold(f64::NAN, f64::max);
    let ess = rows.iter().map(|row| row.ess_bulk.min(row.ess_tail)).fold(f64::NAN, f64::min);
    let mut figures = format!("{}.", summary.sheet(Detail::Brief).caption);
    if posterior.run().dimension > 0 && !rhat.is_nan() {
        let divergences = posterior.diagnostics().divergences();
        figures += &format!(
            " The largest R-hat is {rhat:.3}, the least ESS is {ess:.0}, and {divergences} of the draws diverged."
        );
    }
    let refused =
        refusal.iter().flat_map(|report| report.lines()).filter_map(|line| line.strip_prefix("- "));
    let mut reasons = Vec::from_iter(refused.chain(summary.trouble().iter().map(String::as_str)));
    reasons.dedup();
    let body = String::from_iter([&*figures].into_iter().chain(reasons).map(prose));
    format!("<div class=\"verdict {class}\">\n<p><strong>{headline}</strong></p>\n{body}</div>\n")
}

fn model(fitted: &Fitted) -> String {
    let dataset = &fitted.dataset;
    let constant = |(id, variable): (usize, &Variable)| {
        let Kind::Constant(element) = variable.kind else { return None };
        let value = dataset.cells[id][0];
        let value =
            if element == Element::Flag { (value == 1.0).to_string() } else { shown(value) };
        Some(format!("`{}` = {value}", variable.name))
    };
    let constants = Vec::from_iter(dataset.spec.variables.iter().enumerate().filter_map(constant));
    let formulas = dataset.spec.formulas.iter().map(|formula| element("li", formula));
    let mut body = format!("<ul class=\"formulas\">\n{}</ul>\n", String::from_iter(formulas));
    if !constants.is_empty() {
        body += &prose(&format!("With {}.", constants.join(", ")));
    }
    body
}

fn missingness(fitted: &Fitted, summary: &Summary) -> String {
    let missingness = Missingness::new(&fitted.dataset);
    if missingness.columns().iter().all(|column| column.missing == 0) {
        return prose(&missingness.to_string());
    }
    let mut sheet = Tabular::sheet(&missingness, Detail::Brief);
    let omissions = summary.audit().iter().map(ToString::to_string);
    let words = std::mem::take(&mut sheet.notes).into_iter().chain(omissions);
    html::table(&sheet)
        + &String::from_iter(words.map(|own| prose(&own)))
        + &figures(vec![Ok(missingness.plot())])
}

fn tables(summary: &Summary) -> String {
    let bare =
        |detail| Sheet { caption: String::new(), notes: Vec::new(), ..summary.sheet(detail) };
    let (brief, count) = (bare(Detail::Brief), summary.rows().len());
    let mut body = html::table(&brief);
    if !brief.omissions.is_empty() && count <= MAX_ROWS {
        let all = html::table(&bare(Detail::Full));
        body += &format!("<details>\n<summary>All {count} unknowns</summary>\n{all}</details>\n");
    }
    body
}

/// A plot that cannot be made gives way to its reason.
fn figures(plots: Vec<Result<Plot>>) -> String {
    let (mut pictures, mut reasons) = (String::new(), String::new());
    for plot in plots {
        match plot {
            Ok(plot) => {
                let (caption, svg) = (element("figcaption", plot.description()), plot.on_screen());
                let class = if plot.is_wide() { " class=\"wide\"" } else { "" };
                pictures += &format!("<figure{class}>\n{caption}<div>{svg}</div>\n</figure>\n");
            }
            Err(reason) => reasons += &prose(&format!("Not plotted: {reason}.")),
        }
    }
    if pictures.is_empty() {
        reasons
    } else {
        format!("<div class=\"figures\">\n{pictures}</div>\n{reasons}")
    }
}

fn provenance(fitted: &Fitted) -> String {
    let run = fitted.posterior.run();
    let settings = (!run.is_quap).then(|| ("Settings", fitted.settings().to_string()));
    let facts = [
        ("Version", format!("Lacuna {}", run.release)),
        ("Instruction set", run.instruction_set.clone()),
        ("Seed", run.seed.to_string()),
    ];
    let each = facts
        .into_iter()
        .chain(settings)
        .map(|(name, fact)| element("dt", name) + &element("dd", &fact));
    let promise = match run.cut_short {
        Some(_) => "This run stopped early. With the same model and data, these give it whole.",
        None => "With the same model and data, these give the same draws on any number of threads.",
    };
    format!("<dl>\n{}</dl>\n{}", String::from_iter(each), prose(promise))
}
