//! What became of the inputs' columns, tests and comments.

use hemalens_lab::AccountLines;
use hemalens_wording::{Wording, message};

use crate::page::{Html, Tone};

pub(crate) fn section(account: &AccountLines, words: &Wording) -> Html {
    let mut html = Html::new();
    for unread in &account.unread {
        let text = words.say(&message!(account.settle, line = unread.line.clone()));
        html.callout(Tone::Caution, words.say(&message!(account.title)), text);
    }
    if !account.understood.is_empty() {
        html.note(words.join(&account.understood, ". ") + ".");
    }
    html.grouped("account")
}
