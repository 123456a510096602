//! The kinds of file that no format reads. Read as text, their markup would be rewritten.

use regex::RegexSet;
use std::path::Path;
use std::sync::LazyLock;

/// What may stand before the root element of XML.
const PROLOG: &str = r"(?:\s|<\?[^>]*>|<!--(?s:.*?)-->|<!DOCTYPE[^>\[]*(?:\[[^\]]*\])?\s*>)*";

/// How files start that can be nothing else, whatever their name.
const SIGNATURES: [(&str, &str); 16] = [
    (r"#FORMAT=WebAnno TSV [^3]", "WebAnno TSV other than version 3"),
    (r"%PDF-[0-9]", "a PDF file"),
    (r"\{\\rtf[0-9]", "an RTF document"),
    (r"[^\x00-\x7f]{1,2}\x11[^\x00-\x7f]{1,3}\x1a", "an old or encrypted Word or Excel file"),
    (r"\x1f[^\x00-\x7f]\x08|BZh[0-9]1AY|.7zXZ\x00|7z.{2}'\x1c|Rar!\x1a", "a compressed file"),
    (r#"(?:File type = )?"ooTextFile"#, "a Praat TextGrid"),
    (r"WEBVTT(?:\s|$)|\[Script Info\]\n", "a subtitle file"),
    (
        r"\s*(?:[0-9]+ *\n)?[0-9:]{5,8}[,.][0-9]{3}(?: +--> +|,)[0-9:]{5,8}[,.][0-9]{3}\s",
        "a subtitle file",
    ),
    (r"@(?:UTF8|Begin)\n[@*]", "a CHAT transcript"),
    (r"BEGIN:V(?:CARD|CALENDAR)\n", "a vCard or calendar file"),
    (r"\s*\\data\\\n", "an ARPA language model"),
    (r"(?:\s|%.*\n)*\\documentclass", "a LaTeX document"),
    (r"{prolog}<segmented-transcription[\s>]", "a segmented EXMARaLDA file"),
    (r"{prolog}<(?i:!DOCTYPE html|html[\s>])", "HTML"),
    (r"{prolog}<xmi:XMI\s", "a UIMA XMI file"),
    (r"{prolog}<Trans[\s>]", "a Transcriber file"),
];

/// How files start that are no plain text. A table's first cell might start so.
const SHAPES: [(&str, &str); 7] = [
    (r#"\s*(?:\[\s*)*\{\s*"[^"\n]*"\s*:"#, "JSON"),
    (r#"\s*(?:\[\s*)+"(?:[^"\\\n]|\\.)*"\s*(?:,\s*["0-9\[{]|\]\s*$)"#, "JSON"),
    (r"\s*<(?:\?xml\s|!DOCTYPE\s)", "XML other than TEI"),
    // An element with an attribute, or one inside another.
    (r#"{prolog}<[A-Za-z][\w:.-]*\s+[\w:.-]+=["']"#, "XML or HTML"),
    (
        r"{prolog}(?:<(?:p|div|h[1-6])>|<[A-Za-z][\w:.-]+>\s*<[A-Za-z])(?s:.*)(?:</\w|/>)",
        "XML or HTML",
    ),
    (r"%YAML |---\n[\w-]+:\s", "YAML"),
    (r"#!/|<\?php\s", "source code"),
];

const EXTENSIONS: [(&str, &str); 12] = [
    ("json json5 ipynb", "JSON"),
    ("html htm xhtml", "HTML"),
    ("exs", "a segmented EXMARaLDA file"),
    ("xmi xsl xsd svg trs flk tmx xlf xliff rss plist", "XML other than TEI"),
    ("textgrid", "a Praat TextGrid"),
    ("srt vtt ass ssa sbv", "a subtitle file"),
    ("yaml yml", "YAML"),
    ("toml ini cfg conf properties", "a configuration file"),
    ("tex bib", "a LaTeX document"),
    ("rtf pdf doc docx odt pages ppt pptx epub", "a formatted document"),
    ("xls xlsb ods numbers", "a spreadsheet other than .xlsx"),
    ("py rs r js ts java c h cpp cs go rb pl php sh bat ps1 sql css", "source code"),
];

fn starts(kinds: &[(&str, &str)]) -> RegexSet {
    let patterns = kinds.iter().map(|kind| format!("^(?:{})", kind.0.replace("{prolog}", PROLOG)));
    RegexSet::new(patterns).expect("valid patterns")
}

pub fn by_signature(start: &str) -> Option<&'static str> {
    static STARTS: LazyLock<RegexSet> = LazyLock::new(|| starts(&SIGNATURES));
    STARTS.matches(start).iter().next().map(|at| SIGNATURES[at].1)
}

pub fn by_shape(start: &str) -> Option<&'static str> {
    static STARTS: LazyLock<RegexSet> = LazyLock::new(|| starts(&SHAPES));
    STARTS.matches(start).iter().next().map(|at| SHAPES[at].1)
}

pub fn by_extension(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    let mut kinds = EXTENSIONS.iter();
    kinds.find(|kind| kind.0.split(' ').any(|known| known == extension)).map(|kind| kind.1)
}

/// Whether it has more control characters than any text.
pub fn is_binary(start: &str) -> bool {
    let controls = start.bytes().filter(|byte| matches!(byte, 0..=8 | 0x0e..=0x1a)).count();
    controls > 3 && 50 * controls > start.len()
}
