//! Small facts about how a word is spelled.

/// Cuts runs of a letter down to `most`, where they are longer than two.
pub fn squeeze(word: &str, most: usize) -> String {
    let characters: Vec<char> = word.chars().collect();
    let runs = characters.chunk_by(|a, b| a == b);
    runs.flat_map(|run| if run.len() > 2 && run[0].is_alphabetic() { &run[..most] } else { run })
        .collect()
}

/// Whether a form has all of a word's numbers of several digits.
pub fn keeps_numbers(key: &str, form: &str) -> bool {
    let numbers =
        |text| str::split(text, |c: char| !c.is_ascii_digit()).filter(|run| run.len() > 1);
    numbers(key).all(|number| numbers(form).any(|kept| kept == number))
}
