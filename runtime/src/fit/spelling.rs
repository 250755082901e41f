//! One spelling for a statement's text. Both sides of a comparison go through it, so it may grow
//! more lenient without orphaning a saved fit.

use std::collections::HashMap;

/// Past this, a statement is compared as it is written.
const MAX_NESTING: usize = 200;

/// Operators from the loosest to the tightest.
const PRECEDENCE: [&[&str]; 9] = [
    &[",", "if", "else"],
    &["..", "..="],
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/"],
    &["!", NEGATIVE],
    &["."],
];
const NEGATIVE: &str = "¬";
/// Words after which an expression starts.
const KEYWORDS: [&str; 5] = ["if", "else", "in", "for", "let"];

enum Item {
    Token(String),
    /// Its opening bracket, and what lies within.
    Group(String, Vec<Item>),
}

/// Without regard to spacing, the spelling of numbers, needless parentheses, the order of named
/// arguments or the names of counters.
pub fn canonical(statement: &str) -> String {
    let mut tokens = with_plain_counters(tokens(statement)).into_iter();
    match grouped(&mut tokens, 0) {
        Some(items) if tokens.len() == 0 => printed(&simplified(items)),
        _ => statement.into(),
    }
}

fn tokens(mut text: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    while let Some(first) = {
        text = text.trim_start();
        text.chars().next()
    } {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let length = match first {
            '"' => quoted_len(text),
            '0'..='9' => number_len(text),
            _ if is_word(first) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
            _ => ["..=", "..", "||", "&&", "==", "!=", "<=", ">=", "::"]
                .into_iter()
                .find(|symbol| text.starts_with(symbol))
                .map_or(first.len_utf8(), str::len),
        };
        let (token, rest) = text.split_at(length);
        let number = first
            .is_ascii_digit()
            .then(|| token.replace('_', ""))
            .and_then(|digits| digits.split(['f', 'u', 'i']).next()?.parse::<f64>().ok());
        tokens.push(number.map_or(token.into(), |number| format!("{number:e}")));
        text = rest;
    }
    tokens
}

fn quoted_len(text: &str) -> usize {
    let mut is_escaped = false;
    let end = text.bytes().skip(1).position(|byte| {
        let ends = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |end| end + 2)
}

fn number_len(text: &str) -> usize {
    let bytes = text.as_bytes();
    let belongs = |at: usize| match bytes[at] {
        b'.' => bytes.get(at + 1) != Some(&b'.'),
        b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    (1..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len())
}

/// Numbers the counters of `for` and `sum`, from where each is declared to the end of its brackets.
fn with_plain_counters(mut tokens: Vec<String>) -> Vec<String> {
    let (mut scopes, mut count) = (vec![HashMap::new()], 0);
    for at in 0..tokens.len() {
        let near = |at: Option<usize>| at.and_then(|at| tokens.get(at)).map(String::as_str);
        let declares = matches!(
            (near(at.checked_sub(1)), near(Some(at + 1))),
            (Some("for"), Some("in")) | (Some("|"), Some("|"))
        );
        match &*tokens[at] {
            "(" | "[" | "{" if scopes.len() <= MAX_NESTING => scopes.push(HashMap::new()),
            ")" | "]" | "}" => drop(scopes.pop()),
            name if declares && let Some(scope) = scopes.last_mut() => {
                count += 1;
                scope.insert(name.to_owned(), format!("_{count}'"));
            }
            _ => {}
        }
        if let Some(plain) = scopes.iter().rev().find_map(|scope| scope.get(&tokens[at])) {
            tokens[at] = plain.clone();
        }
    }
    tokens
}

/// Up to the next closing bracket.
fn grouped(tokens: &mut impl Iterator<Item = String>, depth: usize) -> Option<Vec<Item>> {
    let mut items = Vec::new();
    while let Some(token) = tokens.next() {
        items.push(match &*token {
            ")" | "]" | "}" => break,
            "(" | "[" | "{" if depth == MAX_NESTING => return None,
            "(" | "[" | "{" => Item::Group(token, grouped(tokens, depth + 1)?),
            "-" if !items.last().is_some_and(Item::is_value) => Item::Token(NEGATIVE.into()),
            _ => Item::Token(token),
        });
    }
    Some(items)
}

impl Item {
    fn is(&self, text: &str) -> bool {
        matches!(self, Self::Token(token) if token == text)
    }

    fn is_value(&self) -> bool {
        let Self::Token(token) = self else { return true };
        token.starts_with(|c: char| c.is_alphanumeric() || c == '_' || c == '"')
            && !KEYWORDS.contains(&&**token)
    }

    fn precedence(&self) -> Option<usize> {
        PRECEDENCE.iter().position(|level| level.iter().any(|operator| self.is(operator)))
    }
}

fn simplified(items: Vec<Item>) -> Vec<Item> {
    let (mut all, mut rest): (Vec<Item>, _) = (Vec::new(), items.into_iter().peekable());
    while let Some(item) = rest.next() {
        let Item::Group(bracket, inner) = item else {
            all.push(item);
            continue;
        };
        let (inner, is_call) = (simplified(inner), all.last().is_some_and(Item::is_value));
        let loosest = inner.iter().filter_map(Item::precedence).min().unwrap_or(PRECEDENCE.len());
        let [left, right] =
            [all.last(), rest.peek()].map(|beside| beside.and_then(Item::precedence).unwrap_or(0));
        let stands_alone = (left, right) == (0, 0) && !inner.iter().any(|item| item.is(","));
        // Operators of one precedence go from left to right.
        if bracket == "(" && !is_call && (stands_alone || (loosest > left && loosest >= right)) {
            all.extend(inner);
        } else {
            all.push(Item::Group(bracket, inner));
        }
    }
    all
}

fn printed(items: &[Item]) -> String {
    let word = |item: &Item| match item {
        Item::Token(token) => token.clone(),
        Item::Group(bracket, inner) => format!("{bracket} {} )", printed(inner)),
    };
    let mut arguments = Vec::from_iter(items.split(|item| item.is(",")).map(|argument| {
        let text = Vec::from_iter(argument.iter().map(word)).join(" ");
        (argument.get(1).is_some_and(|second| second.is("=")), text)
    }));
    arguments.sort_by(|a, b| if a.0 && b.0 { a.1.cmp(&b.1) } else { a.0.cmp(&b.0) });
    Vec::from_iter(arguments.into_iter().map(|(_, text)| text)).join(" , ")
}

#[cfg(test)]
mod tests {
    use super::canonical;

    #[test]
    fn spellings_of_one_statement_agree() {
        for (one, other) in [
            ("a ~ Normal(0, 1000)", "a~Normal(0.0,1_000.)"),
            ("a ~ Normal(0.001, 2)", "a ~ Normal(1e-3, 2f64)"),
            ("let m = a + b * x", "let m = (a + ((b) * x))"),
            ("let m = a - b - c * -d", "let m = (a - b) - (c * (-d))"),
            (
                "let m = if x > 0 && z { a } else { b }",
                "let m = (if ((x > 0) && z) { (a) } else { b })",
            ),
            ("y ~ Normal(m, s).truncated(0..)", "y ~ (Normal(m, s)).truncated(0.0..)"),
            ("y ~ MvNormal(0, sd = s, corr = r)", "y ~ MvNormal(0, corr = r, sd = s)"),
            (
                "for t in 1.. { y[t] ~ F(sum(0..2, |k| b[k])) }",
                "for i in 1.. { y[i] ~ F(sum(0..2, |j| b[j])) }",
            ),
        ] {
            assert_eq!(canonical(one), canonical(other));
        }
    }

    #[test]
    fn different_statements_differ() {
        for (one, other) in [
            ("a ~ Normal(0, 1)", "a ~ Normal(1, 0)"),
            ("a ~ Normal(0, 1e-3)", "a ~ Normal(0, 1e3)"),
            ("let m = (a + b) * x", "let m = a + b * x"),
            ("let m = a - (b - c)", "let m = a - b - c"),
            ("let m = a / (b * c)", "let m = a / b * c"),
            ("let m = -(a + b)", "let m = -a + b"),
            ("let m = !(a && b)", "let m = !a && b"),
            ("let m = (if c { a } else { b }) + 1", "let m = if c { a } else { b + 1 }"),
            ("let m = ln(a) + b", "let m = ln(a + b)"),
            ("let m = g == \"1\"", "let m = g == \"1.0\""),
            ("let m = g == \"a\\\" b\"", "let m = g == \"a\\\"b\""),
            ("let m = x1", "let m = x01"),
            ("y ~ F(0..5)", "y ~ F(0..=5)"),
            ("y ~ MvNormal(0, sd = s, corr = r)", "y ~ MvNormal(0, sd = r, corr = s)"),
            ("let m = sum(0..2, |k| b[k]) + k", "let m = sum(0..2, |j| b[j]) + j"),
        ] {
            assert_ne!(canonical(one), canonical(other));
        }
    }
}
