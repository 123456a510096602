use normwerk_lm::{END, Estimator, Model, UNKNOWN};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const WORDS: [&str; 8] = ["a", "b", "ü", "<s>", "<UNK>", "\\<unk>", " ", "<sp>"];

fn sentences() -> impl Strategy<Value = Vec<Vec<&'static str>>> {
    prop::collection::vec(prop::collection::vec(prop::sample::select(&WORDS[..]), 0..9), 0..60)
}

fn estimate(corpus: &[Vec<&str>], order: usize) -> Model {
    let mut estimator = Estimator::default();
    corpus.iter().for_each(|sentence| estimator.add(sentence, 1));
    estimator.estimate(order)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damaged_arpa_files_are_read_or_refused(
        damage in prop::collection::vec(
            (any::<prop::sample::Index>(), prop::sample::select(&["", "\n", "\t", "-", "9", "nan", "inf"][..])),
            1..4,
        )
    ) {
        let mut file = Vec::new();
        estimate(&[vec!["habe", "ich", "Zeit"]], 3).write_arpa(&mut file).unwrap();
        for (place, text) in damage {
            let at = place.index(file.len());
            file.splice(at..=at, text.bytes());
        }
        if let Ok(model) = Model::read_arpa(&file[..]) {
            prop_assert!(!model.sentence(["ich", "habe", "x"]).is_nan());
        }
    }

    #[test]
    fn probabilities_sum_to_one_in_every_context(corpus in sentences(), others in sentences(), order in 1..12usize) {
        let model = estimate(&corpus, order);
        let ids: Vec<_> = model.words().map(|word| word.1).chain([UNKNOWN, END]).collect();
        for sentence in corpus.iter().chain(&others) {
            let mut state = model.start();
            for word in sentence.iter().chain(&["last"]) {
                let sum: f32 = ids.iter().map(|&id| 10f32.powf(model.score(state, id).0)).sum();
                prop_assert!((sum - 1.0).abs() < 1e-4, "{sum}");
                state = model.score(state, model.id(word)).1;
            }
        }
    }

    #[test]
    fn arpa_keeps_every_score(corpus in sentences(), others in sentences(), order in 1..12usize) {
        let model = estimate(&corpus, order);
        let file = tempfile::Builder::new().suffix(".arpa.gz").tempfile().unwrap();
        model.write_arpa_gzip(file.as_file()).unwrap();
        let read = Model::open_arpa(file.path()).unwrap();
        for sentence in corpus.iter().chain(&others) {
            prop_assert_eq!(model.sentence(sentence.clone()), read.sentence(sentence.clone()));
        }
    }

    #[test]
    fn a_count_is_a_repetition(corpus in sentences(), order in 1..5usize) {
        let mut weighted = Estimator::default();
        corpus.iter().for_each(|sentence| weighted.add(sentence, 2));
        let (weighted, repeated) = (weighted.estimate(order), estimate(&[corpus.clone(), corpus].concat(), order));
        prop_assert_eq!(weighted.sentence(WORDS), repeated.sentence(WORDS));
    }
}

#[test]
fn a_context_with_thousands_of_extensions_finds_each_and_no_other() {
    let words: Vec<String> = (0..6000).map(|number| number.to_string()).collect();
    let (followers, others): (Vec<_>, Vec<_>) = words.iter().partition(|word| word.as_str() < "4");
    let corpus: Vec<Vec<&str>> =
        words.iter().map(|word| vec![if word.as_str() < "4" { "a" } else { "b" }, word]).collect();
    let model = estimate(&corpus, 2);
    let state = model.score(Model::EMPTY, model.id("a")).1;
    let score = |word: &&String| model.score(state, model.id(word)).0;
    let (seen, unseen) = (score(&followers[0]), score(&others[0]));
    assert!(seen > unseen);
    assert!(followers.iter().all(|word| score(word) == seen));
    assert!(others.iter().all(|word| score(word) == unseen));
}

#[test]
fn bigrams_match_a_calculation_on_paper() {
    let model = estimate(&[vec!["a", "b"], vec!["b"]], 2);
    // Words before a, b and the end: 1, 2 and 1. The fallback discounts free 2 of those 4.
    let unigram_b = (2.0 - 1.0) / 4.0 + 0.5 / 4.0;
    let expected: f32 = (1.0 - 0.5) / 2.0 + 0.5 * unigram_b;
    assert!((model.score(model.start(), model.id("b")).0 - expected.log10()).abs() < 1e-6);
}

#[test]
fn discounts_come_from_the_counts_of_counts() {
    let mut estimator = Estimator::default();
    estimator.add("a b c d d e e f f f g g g g".split(' '), 1);
    // n1..n4 = 4, 2, 1, 1, so Y = 1/2 and the discounts are 1/2, 5/4 and 1.
    let expected: f32 = (2.0 - 1.25) / 15.0 + (4.0 * 0.5 + 2.0 * 1.25 + 2.0) / 15.0 / 9.0;
    let model = estimator.estimate(1);
    assert!((model.score(Model::EMPTY, model.id("d")).0 - expected.log10()).abs() < 1e-6);
}

const PRUNED: &str = "\u{feff}\\data\\\r\nngram 1=3\nngram 2=1\nngram 3=1\n\n\\1-grams:\n-1 a -0.5\n-2 b -0.25\n-3 </s>\n\
    \\2-grams:\n-0.1 b b\n\\3-grams:\n-0.2 a b a\n\\end\\\n";

#[test]
fn a_pruned_file_may_lack_prefixes_and_marks() {
    let model = Model::read_arpa(PRUNED.as_bytes()).unwrap();
    let expected = -1.0 + (-0.5 - 2.0) - 0.2 + (-0.5 - 3.0);
    assert!((model.sentence(["a", "b", "a"]) - expected).abs() < 1e-5);
}

#[test]
fn a_broken_file_names_its_line() {
    for (from, to, message) in [
        ("-0.1 b b", "-0.1 b c", "line 11: `c` is not among the 1-grams"),
        ("-2 b", "nan b", "line 8: `nan` is not a number"),
        ("ngram 2=1", "ngram 2=2", "line 12: found 1 2-grams, but the header announces 2"),
        ("\\end\\\n", "", "line 14: the file ends before `\\end\\`"),
    ] {
        let error = Model::read_arpa(PRUNED.replace(from, to).as_bytes()).unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn gzip_is_known_by_its_content_and_its_checksum_is_checked() {
    let mut packed = Vec::new();
    estimate(&[vec!["a", "b"]], 2).write_arpa_gzip(&mut packed).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), &packed).unwrap();
    assert_eq!(Model::open_arpa(file.path()).unwrap().order(), 2);
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    std::fs::write(file.path(), &packed).unwrap();
    assert!(Model::open_arpa(file.path()).unwrap_err().to_string().contains("checksum"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_changed_file_is_refused_with_its_line_or_gives_finite_scores(
        pruned: bool,
        changes in prop::collection::vec((any::<prop::sample::Index>(), 0..3usize, "[0-9ab \t\n\\\\=e-]{0,2}|e38|<s>|inf"), 1..4),
    ) {
        let mut text = PRUNED.as_bytes().to_vec();
        if !pruned {
            text.clear();
            estimate(&[vec!["a", "b", "a"], vec!["b", "ü"]], 3).write_arpa(&mut text).unwrap();
        }
        for (place, length, new) in changes {
            let start = place.index(text.len() - length);
            text.splice(start..start + length, new.bytes());
        }
        match Model::read_arpa(&text[..]) {
            Err(error) => prop_assert!(error.to_string().starts_with("line ")),
            Ok(model) => {
                let mut again = Vec::new();
                model.write_arpa(&mut again).unwrap();
                let scores = [model, Model::read_arpa(&again[..]).unwrap()].map(|model| model.sentence(["a", "b", "a", "x", "b"]));
                prop_assert!(scores.iter().all(|score| score.is_finite()));
            }
        }
    }
}

#[test]
fn the_unknown_word_may_be_in_capitals() {
    let file = "\\data\\\nngram 1=4\nngram 2=2\n\n\\1-grams:\n-1.5\t<UNK>\n-99\t<s>\t-0.3\n-0.5\t</s>\n\
        -0.5\theute\n\n\\2-grams:\n-0.2\t<s> heute\n-0.7\theute <UNK>\n\n\\end\\\n";
    let model = Model::read_arpa(file.as_bytes()).unwrap();
    assert_eq!(model.words().count(), 1);
    assert_eq!(model.score(Model::EMPTY, model.id("morgen")).0, -1.5);
    assert!((model.sentence(["heute", "morgen"]) - (-0.2 - 0.7 - 0.5)).abs() < 1e-6);
}

#[test]
fn a_unigram_model_is_written_with_a_section_of_bigrams() {
    let mut file = Vec::new();
    estimate(&[vec!["a", "b"], vec!["b"]], 1).write_arpa(&mut file).unwrap();
    let file = String::from_utf8(file).unwrap();
    assert!(file.contains("ngram 2=0\n") && file.ends_with("\\2-grams:\n\n\\end\\\n"), "{file}");
}
