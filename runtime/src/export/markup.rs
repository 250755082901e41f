//! Tables as Markdown and as LaTeX.

use unicode_width::UnicodeWidthStr;

use crate::analysis::{Sheet, one_line};

pub fn markdown(sheet: &Sheet) -> String {
    let mut lines = sheet.aligned(markdown_text, str::to_owned);
    let rule = |(column, title): (usize, &String)| {
        let dashes = "-".repeat(title.width().saturating_sub(1).max(1));
        if sheet.holds_figures(column) { format!("{dashes}:") } else { format!(":{dashes}") }
    };
    lines.insert(1, lines[0].iter().enumerate().map(rule).collect());
    let table = Vec::from_iter(lines.iter().map(|cells| format!("| {} |", cells.join(" | "))));
    let words = remarks(sheet).map(|remark| format!("\n{}\n", markdown_text(&remark)));
    format!("{}\n{}", table.join("\n"), String::from_iter(words))
}

/// `]` is left, since it closes nothing, and some dialects take `\[..\]` for mathematics.
fn markdown_text(text: &str) -> String {
    let escape = |letter| r"\`*_[<>|&~^$@".contains(letter).then_some('\\');
    text.chars().flat_map(|letter| escape(letter).into_iter().chain([letter])).collect()
}

pub fn latex(sheet: &Sheet) -> String {
    let side = |column| if sheet.holds_figures(column) { 'r' } else { 'l' };
    let sides = String::from_iter((0..sheet.header.len()).map(side));
    let lines = sheet.aligned(latex_text, latex_figure);
    let lines = Vec::from_iter(lines.iter().map(|cells| cells.join(" & ") + " \\\\\n"));
    format!(
        "{}\\begin{{tabular}}{{{sides}}}\n\\hline\n{}\\hline\n{}\\hline\n\\end{{tabular}}\n",
        String::from_iter(remarks(sheet).map(|remark| format!("% {remark}\n"))),
        lines[0],
        lines[1..].concat()
    )
}

fn latex_text(text: &str) -> String {
    let (mut written, mut previous) = (String::new(), None);
    for letter in text.chars() {
        match letter {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => written.extend(['\\', letter]),
            '\\' => written += r"\textbackslash{}",
            '^' => written += r"\textasciicircum{}",
            '~' => written += r"\textasciitilde{}",
            '`' => written += r"\textasciigrave{}",
            '<' => written += r"\textless{}",
            '>' => written += r"\textgreater{}",
            '|' => written += r"\textbar{}",
            '"' => written += r"\texttt{\char34}",
            // The `\\` before a row would take these as its own, and a pair would be a ligature.
            '[' | '*' if written.trim_start().is_empty() => written.extend(['{', '}', letter]),
            '-' | '\'' | ',' if previous == Some(letter) => written.extend(['{', '}', letter]),
            _ => written.push(letter),
        }
        previous = Some(letter);
    }
    written
}

fn latex_figure(figure: &str) -> String {
    match (figure.parse::<f64>(), figure.split_once('e')) {
        (Ok(_), Some((digits, power))) => format!(r"${digits} \times 10^{{{power}}}$"),
        (Ok(value), None) if !value.is_nan() => format!("${}$", figure.replace("inf", r"\infty")),
        _ => latex_text(figure),
    }
}

fn remarks(sheet: &Sheet) -> impl Iterator<Item = String> {
    let all = [&sheet.caption].into_iter().chain(&sheet.notes);
    all.filter(|remark| !remark.is_empty()).map(|remark| one_line(remark))
}
