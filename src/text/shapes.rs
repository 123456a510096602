//! Tokens that hold letters and still are no words, told by their shape alone.

use regex::Regex;
use std::sync::LazyLock;
use unicode_normalization::char::is_combining_mark;

/// Links, addresses, mentions, marks, emoticons and numbers. Each matches from the start.
static SPECIAL: LazyLock<Regex> = LazyLock::new(|| {
    // Any character that is not ASCII punctuation, a space or in the blocks of symbols and emoji.
    let letter = r"[0-9A-Za-z_\u{c0}-\u{1fff}]";
    let path = r#"[^\s<>"\u{2000}-\u{2bff}\u{1f000}-\u{1faff}]*[^\s<>".,;:!?)\]'»\u{2000}-\u{2bff}\u{1f000}-\u{1faff}]"#;
    let label = r"[0-9A-Za-z\u{c0}-\u{17f}-][\u{300}-\u{36f}]?[0-9A-Za-z\u{c0}-\u{17f}-][0-9A-Za-z\u{c0}-\u{36f}-]{0,61}";
    let domains = "com|org|net|edu|gov|info|io|ch|de|at|li|fr|it|si|uk|eu|ly|be|tv|me|co";
    let patterns = [
        format!(r"(?i-u:[a-z]{{2,8}}://|www\.){path}"),
        format!(r"(?:{letter}|[.+-]){{1,64}}@(?:(?:{letter}|-)+\.)+[A-Za-z]{{2,}}\b"),
        format!(r"(?:{label}\.){{1,4}}(?:{domains})(?:/{path}|\b)"),
        format!(r"@{letter}+(?:[.-]{letter}+)*|#{letter}+"),
        // Emoji by name, and the marks that anonymize corpora.
        r"(?:emojiQ[0-9A-Za-z]+|\[[A-Z][A-Za-z_0-9]{1,30}\]|</?[A-Za-z][A-Za-z_0-9]{0,30}>|&#?[a-z0-9]{2,8};|%[A-Z][A-Za-z]+\b|\{\{?[A-Za-z_0-9]{1,30}\}\}?)".into(),
        r"(?:[:;=]['\-^]?(?:[()\[\]/\\|*]+|[DPpOoSsdxX3]+\b)|[xX]D+\b|</?3+|[oO][._][oO]\b)".into(),
        r"[0-9]+(?:[.,:'’/-][0-9]+)+".into(),
    ];
    Regex::new(&format!("^(?:{})", patterns.join("|"))).expect("a valid pattern")
});

const EXTENSIONS: &str = "7z aac apk avi bak bat bmp css csv dat dll dmg doc docx eaf eml eps epub exb \
    exe flac gif gpx gz heic htm html ics ini iso java jpeg jpg js json key log m4a md mkv mov mp3 \
    mp4 msg numbers odp ods odt ogg opus pages pdf php png ppt pptx psd py rar raw rs rtf sav sh sql \
    svg tar tex tif tiff toml tsv txt vcf wav webm webp xls xlsm xlsx xml yaml yml zip";

/// What follows `:`, `/` or `(` in a form for several genders. After `*` and `·`, any ending does.
const GENDER_ENDINGS: [&str; 12] =
    ["in", "inn", "inne", "innen", "innä", "e", "es", "n", "r", "s", "ne", "trice"];

/// The bytes at the start of a text that `belongs` takes. Accents go with their letter.
fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    let first = text.chars().next().filter(|&c| belongs(c));
    first.map_or(0, |_| text.find(|c| !belongs(c) && !is_combining_mark(c)).unwrap_or(text.len()))
}

fn letters(text: &str) -> usize {
    text.chars().filter(|&c| !is_combining_mark(c)).count()
}

/// `z.B.`, `i.d.R`, `Dr.med.`. Two words with no space after a period are none.
fn dotted(text: &str) -> Option<usize> {
    let (mut end, mut parts) = (0, Vec::new());
    loop {
        let part = &text[end..][..run(&text[end..], char::is_alphanumeric)];
        let dotted = text[end + part.len()..].starts_with('.');
        let most = if dotted { 4 } else { 1 };
        if !(1..=most).contains(&letters(part)) || part.contains(char::is_numeric) {
            break;
        }
        parts.push(part);
        end += part.len() + usize::from(dotted);
        if !dotted {
            break;
        }
    }
    let [first, second, ..] = parts[..] else { return None };
    let is_title = first.starts_with(char::is_uppercase) && text[..end].ends_with('.');
    let is_short = letters(first) == 1 || (is_title && letters(first).min(letters(second)) <= 2);
    is_short.then_some(end)
}

/// `foti.jpg`, `C:\Users\hani`, `~/texte`, `/usr/bin`.
fn path(text: &str) -> Option<usize> {
    let drive =
        matches!(text.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    let start = if drive { 2 } else { 0 };
    let length = run(&text[start..], |c| c.is_alphanumeric() || r"\/._-~$%+".contains(c));
    let name = text[..start + length].trim_end_matches(['.', '-']);
    let parts = |separator| {
        name.split(separator).filter(|part| part.contains(char::is_alphanumeric)).count()
    };
    let is_file = name.rsplit_once('.').is_some_and(|(stem, extension)| {
        stem.ends_with(char::is_alphanumeric)
            && EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
    });
    let is_rooted = ["~/", "./", "../"].iter().any(|root| name.starts_with(root)) && parts('/') > 0
        || name.starts_with('/') && parts('/') > 1;
    (is_file || is_rooted || parts('\\') > 1 || (drive && name.len() > 3)).then_some(name.len())
}

/// `Lehrer*innen`, `jede/r`, `Schüler(in)`, `ami·e·s`.
fn gendered(text: &str) -> Option<usize> {
    let stem = run(text, char::is_alphabetic);
    let mut end = stem;
    while let Some(sign) =
        ["/-", "*", "·", ":", "/", "("].iter().find(|it| text[end..].starts_with(**it))
    {
        let start = end + sign.len();
        let ending = &text[start..][..run(&text[start..], char::is_alphanumeric)];
        let is_ending = match *sign {
            "*" | "·" => {
                (1..=6).contains(&letters(ending)) && ending.starts_with(char::is_alphabetic)
            }
            _ => GENDER_ENDINGS.contains(&&*super::fold(ending)),
        };
        let closes = *sign != "(" || text[start + ending.len()..].starts_with(')');
        if !is_ending || !closes {
            break;
        }
        end = start + ending.len();
        if *sign == "(" {
            end += 1 + run(&text[end + 1..], char::is_alphabetic);
        }
    }
    (letters(&text[..stem]) >= 3 && end > stem).then_some(end)
}

/// The bytes of such a token at the start of a text. `inside` says that a word stands right before.
pub fn special(text: &str, inside: bool) -> Option<usize> {
    // No such token is longer, and looking further for each token would take quadratic time.
    let near = &text[..text.floor_char_boundary(1024)];
    let link = SPECIAL.find(text).map(|found| found.end());
    let path = || path(near).filter(|_| !inside);
    link.max(path()).or_else(|| dotted(near)).or_else(|| gendered(near))
}
