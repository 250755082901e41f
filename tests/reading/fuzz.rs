//! Mangled text gives data or an error, in little memory.

use lacuna::prelude::*;
use rand::seq::IndexedRandom;

use crate::models::{Labelled, Single, Survey, table};
use crate::mutation::{mutate, run};

const SEEDS: [&str; 4] = [
    "y,body_mass,No. of visits,ill\n1,61.5,3,true\n2,NA,0,no\n,\"1,234.5\",12,0\n",
    "Title;;\r\n\r\ncountry;diet;dose;sex;y\r\n\"Zü\"\"rich\";\"NA\";Low;Male;1,5\r\nNA;NA;high;F;-99\r\n",
    "y\n1\n\n2,5\n\"\"\n",
    "\u{feff}name\ty\n\"a\nb\"\t1e3\nTotal\t\u{2212}2\nTotal\t.\n",
];
const WORDS: &str = ", ; \t \" \"\" \r \n \r\n . - e 0 NA y , ,,, \0 é \u{feff} \u{a0} 1,000 Total";

#[test]
fn mangled_files_never_panic() {
    let words = Vec::from_iter(WORDS.split(' ').chain([" "]).map(str::as_bytes));
    let readers = [
        TableReader::default(),
        TableReader::default().missing([-99]).decimal_mark(','),
        TableReader::default().encoding("shift_jis").exact_labels(),
    ];
    run(1000, 1 << 20, |rng| {
        let mut bytes = SEEDS.choose(rng).unwrap().as_bytes().to_vec();
        mutate(&mut bytes, &words, rng);
        let table = table(readers.choose(rng).unwrap(), &bytes).unwrap();
        let outcomes = [
            Single::from_table(&table).is_ok(),
            Survey::from_table(&table).is_ok(),
            Labelled::from_table(&table).is_ok(),
        ];
        assert!(table.rows().is_err() || !table.headers().is_empty());
        outcomes.contains(&true)
    });
}
