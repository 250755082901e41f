//! Text and tables as HTML.

use crate::analysis::{Sheet, one_line};

/// An element that holds only text.
pub fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>\n", escaped(text))
}

pub fn escaped(text: &str) -> String {
    html_escape::encode_text(&one_line(text)).into_owned()
}

/// A paragraph, with what stands between backticks as code.
pub fn prose(text: &str) -> String {
    let part = |(at, part)| match at % 2 {
        0 => escaped(part),
        _ => format!("<code>{}</code>", escaped(part)),
    };
    format!("<p>{}</p>\n", String::from_iter(text.split('`').enumerate().map(part)))
}

/// With its caption and notes. It needs no style sheet. A notebook would take dollars in a label
/// for mathematics, but for the classes.
pub fn table(sheet: &Sheet) -> String {
    let line = |tag: &str, cells: Vec<&str>| {
        let cell = |(column, text)| {
            let side = if sheet.holds_figures(column) { "right" } else { "left" };
            format!("<{tag} style=\"text-align:{side}\">{}</{tag}>", escaped(text))
        };
        format!("<tr>{}</tr>\n", String::from_iter(cells.into_iter().enumerate().map(cell)))
    };
    let mut page = String::from("<div class=\"table tex2jax_ignore mathjax_ignore\">\n<table>\n");
    if !sheet.caption.is_empty() {
        page += &element("caption", &sheet.caption);
    }
    let header = line("th", sheet.header.iter().map(String::as_str).collect());
    page += &format!("<thead>{header}</thead>\n<tbody>\n");
    for (row, cells) in sheet.rows.iter().enumerate() {
        page += &line("td", cells.iter().map(|cell| cell.shown()).collect());
        if let Some(omitted) = sheet.omitted_after(row) {
            let (span, omitted) = (cells.len(), escaped(omitted));
            page += &format!(
                "<tr><td colspan=\"{span}\" style=\"text-align:left\">{omitted}</td></tr>\n"
            );
        }
    }
    page += "</tbody>\n</table>\n";
    page.extend(sheet.notes.iter().map(|note| prose(note)));
    page + "</div>\n"
}
