//! What evcxr reads from a cell's output.

use lacuna::prelude::*;
use std::process::Command;

const IS_CELL: &str = "LACUNA_TEST_CELL";
const LABEL: &str = "<i>\nEVCXR_END_CONTENT\n";

#[test]
fn a_table_and_a_plot_are_each_one_block_of_their_media_type() {
    let table = side_by_side("b", [(LABEL, Draws::from_chains(&[[1.0, 2.0]]).unwrap())]).unwrap();
    if std::env::var_os(IS_CELL).is_some() {
        println!();
        table.evcxr_display();
        return table.plot().evcxr_display();
    }
    let mut cell = Command::new(std::env::current_exe().unwrap());
    let output = cell.args(["notebook::", "--nocapture"]).env(IS_CELL, "").output().unwrap();
    let output = String::from_utf8(output.stdout).unwrap();
    let blocks = Vec::from_iter(output.split("\nEVCXR_BEGIN_CONTENT ").skip(1));
    assert_eq!(blocks.len(), 2, "{output}");
    for (block, (media_type, tag)) in
        blocks.iter().zip([("text/html", "td"), ("image/svg+xml", "text")])
    {
        let (found, content) =
            block.split_once("\nEVCXR_END_CONTENT").unwrap().0.split_once('\n').unwrap();
        assert_eq!(found, media_type);
        let document = roxmltree::Document::parse(content).unwrap();
        let mut texts = document
            .descendants()
            .filter(|node| node.has_tag_name(tag))
            .flat_map(|node| node.text());
        assert!(texts.any(|text| text.starts_with("<i> EVCXR")), "{content}");
    }
}
