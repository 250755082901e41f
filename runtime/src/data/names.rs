//! Which of a table's headers is the one that a field asks for.

use super::Request;
use super::column::{quoted, unreadable};
use crate::error::listed;
use crate::{Error, Result};

const MAX_NAMES_SHOWN: usize = 30;

/// Ignores letter case, and takes dots, hyphens and spaces for underscores.
pub fn loosely(name: &str) -> String {
    let is_gap = |sign: char| matches!(sign, '.' | '-') || sign.is_whitespace();
    super::labels::composed(name).to_lowercase().replace(is_gap, "_")
}

pub fn positions(requests: &[Request], headers: &[String]) -> Result<Vec<Option<usize>>> {
    let loose = Vec::from_iter(headers.iter().map(|header| loosely(header)));
    let wanted = Vec::from_iter(requests.iter().map(|request| loosely(request.header)));
    let matching = |names: &[String], name: &str| {
        Vec::from_iter((0..names.len()).filter(|&at| names[at] == name))
    };
    let position = |(request, name): (&Request, &String)| {
        let header = request.header;
        let mut found = matching(headers, header);
        // With fields `n` and `N`, only an exact name can tell which is which.
        if found.is_empty()
            && matching(&wanted, name).iter().all(|&at| requests[at].header == header)
        {
            found = matching(&loose, name);
        }
        match found[..] {
            [first, second, ..] => Err(Error::data(
                &[],
                None,
                format!(
                    "columns {} and {} (`{}` and `{}`) could both be `{header}`; rename one",
                    first + 1,
                    second + 1,
                    headers[first],
                    headers[second],
                ),
            )),
            _ => Ok(found.pop()),
        }
    };
    requests.iter().zip(&wanted).map(position).collect()
}

pub fn absent(header: &str, headers: &[String], hint: &str) -> Error {
    let found = listed(headers.iter().map(|name| quoted(name)), MAX_NAMES_SHOWN);
    let rest = match headers.iter().find_map(|name| unreadable(name)) {
        _ if headers.is_empty() => "in a table that has none".into(),
        Some(why) => format!("among {found}, and a header {why}"),
        None => format!("among {found}; {hint}"),
    };
    Error::data(&[], None, format!("there is no column `{header}` {rest}"))
}
