//! Which inputs go to which outputs.

use super::document::{Document, Sink, converter, enclose};
use super::ending::Ending;
use crate::engine::Options;
use crate::files::{Replace, keep_inputs};
use crate::normalizer::Normalizer;
use crate::{Error, Result};
use normwerk_formats::{Format, Problem, ReadOptions};
use std::collections::HashMap;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// Files to normalize, each written whole or not at all.
///
/// ```no_run
/// use normwerk::{FileJob, Normalizer, Options, ReadOptions};
///
/// let job = FileJob::open(["chat.txt"], &ReadOptions::default())?.output("chat.xlsx");
/// job.run(&Normalizer::builtin()?, &Options::default())?;
/// # Ok::<(), normwerk::Error>(())
/// ```
pub struct FileJob {
    inputs: Vec<Source>,
    reading: ReadOptions,
    output: Option<PathBuf>,
    to: Option<Format>,
    force: bool,
    kept: Vec<PathBuf>,
}

struct Source {
    path: PathBuf,
    format: Format,
    /// A pipe stays open, since it can't be read again.
    opened: Option<Document<'static>>,
}

/// An output with its inputs.
struct Target {
    /// `-` is standard output.
    path: PathBuf,
    sources: Vec<Source>,
    to: Option<Format>,
}

fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

impl FileJob {
    /// Looks at the inputs, of which `-` is standard input. So far, they go to standard output.
    pub fn open(
        inputs: impl IntoIterator<Item = impl Into<PathBuf>>,
        reading: &ReadOptions,
    ) -> Result<Self> {
        let mut sources = Vec::<Source>::new();
        for path in inputs.into_iter().map(Into::into) {
            if is_standard(&path) && sources.iter().any(|source| source.path == path) {
                return Err(Error::unsupported("standard input can be read only once"));
            }
            let document = Document::open(&path, reading)?;
            let (format, reopens) = (document.format(), path.is_file() && !is_standard(&path));
            sources.push(Source { path, format, opened: (!reopens).then_some(document) });
        }
        if sources.is_empty() {
            return Err(Error::unsupported("there is no input"));
        }
        let (reading, kept) = (reading.clone(), Vec::new());
        Ok(Self { inputs: sources, reading, output: None, to: None, force: false, kept })
    }

    /// The format that each input is read in.
    pub fn formats(&self) -> impl Iterator<Item = Format> {
        self.inputs.iter().map(|source| source.format)
    }

    /// The file to write. A folder, which exists or ends in `/`, gets a file for each input.
    pub fn output(self, path: impl Into<PathBuf>) -> Self {
        Self { output: Some(path.into()), ..self }
    }

    /// The format to write. Without it, that is the one that the output's extension names, or else
    /// the input's.
    pub fn to(self, format: Format) -> Self {
        Self { to: Some(format), ..self }
    }

    /// Whether an existing file may be replaced. Even so, no input's text is.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Names another file that no output may replace, such as the model.
    pub fn keep(mut self, path: impl Into<PathBuf>) -> Self {
        self.kept.push(path.into());
        self
    }

    /// Nothing is written unless the whole plan is sound. The first bad input ends the job.
    pub fn run(self, model: &Normalizer, options: &Options) -> Result<()> {
        let Self { inputs, reading, output, to, force, mut kept } = self;
        inputs.iter().try_for_each(|source| model.for_format(source.format).check(options))?;
        let output = output.unwrap_or("-".into());
        let is_folder =
            output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
        let targets = match is_folder && !is_standard(&output) {
            true => Target::in_folder(&output, inputs, to)?,
            false => vec![Target::new(output.clone(), inputs, to)?],
        };
        keep_inputs(targets.iter().map(|target| &target.path), &kept)?;
        kept =
            targets.iter().flat_map(|target| &target.sources).map(|it| it.path.clone()).collect();
        let replacing = targets.iter().filter(|target| !target.adds_in_place());
        keep_inputs(replacing.map(|target| &target.path), &kept)?;
        if is_folder {
            std::fs::create_dir_all(&output).map_err(Error::io(output.display()))?;
        }
        targets.into_iter().try_for_each(|target| {
            let path = target.path.clone();
            let write = |name: &str, output: &mut dyn Write| {
                target.write(name, output, &reading, model, options)
            };
            match is_standard(&path) {
                true => write("standard output", &mut BufWriter::new(io::stdout().lock())),
                false => Replace::Nothing
                    .or_force(force)
                    .write(&path, |output| write(&path.to_string_lossy(), output)),
            }
        })
    }
}

impl Target {
    fn in_folder(folder: &Path, inputs: Vec<Source>, to: Option<Format>) -> Result<Vec<Self>> {
        let mut taken = HashMap::new();
        let target = |source: Source| {
            let name = source.path.file_name().filter(|name| *name != "-");
            let unnamed =
                || Error::input(source.path.display(), None, "it has no name for the folder");
            let mut path = folder.join(name.ok_or_else(unnamed)?);
            if let Some(other) = to.filter(|&to| to != source.format) {
                path.set_extension(other.extension());
            }
            if let Some(first) = taken.insert(path.clone(), source.path.clone()) {
                let (first, second) = (first.display(), source.path.display());
                let problem = format!("both {first} and {second} would be written here");
                return Err(Error::input(path.display(), None, problem));
            }
            Self::new(path, vec![source], to)
        };
        inputs.into_iter().map(target).collect()
    }

    fn new(path: PathBuf, sources: Vec<Source>, to: Option<Format>) -> Result<Self> {
        // An input's own extension says nothing new, whatever the input is read as.
        let is_new = |named: &Format| sources.iter().any(|it| Format::of(&it.path) != Some(*named));
        // A table with tabs may well be called `.tsv`.
        let is_table =
            |named: &Format| *named == Format::PAIRS && sources[0].format.name() == "csv";
        let named =
            Format::of(&path).filter(|it| it.writer().is_some() && is_new(it) && !is_table(it));
        let target = Self { to: to.or(named), path, sources };
        for Source { path, format: from, .. } in &target.sources {
            let (format, file) = (target.to.unwrap_or(*from), path.to_string_lossy());
            if format != *from {
                converter(&file, *from, format)?;
            }
            let stands_alone = format.joint().is_none() || target.is_zip();
            if target.sources.len() > 1 && target.new_table().is_none() && stands_alone {
                let problem = Problem::new(format!("{format} files can't be joined"));
                return Err(Error::input(
                    file,
                    None,
                    problem.remedy_with("name a folder, as in", "output", "out/"),
                ));
            }
            if format == Format::XLSX && is_standard(&target.path) && io::stdout().is_terminal() {
                let problem =
                    Problem::new("a workbook needs a file").remedy("name it with", "output");
                return Err(Error::input("standard output", None, problem));
            }
        }
        Ok(target)
    }

    /// The format, if it is a new table and not an input with a column added.
    fn new_table(&self) -> Option<Format> {
        self.to
            .filter(|&to| to.is_table() && (self.sources.len() > 1 || to != self.sources[0].format))
    }

    fn is_zip(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
    }

    /// Whether it is its one input with the forms added beside the text, so that nothing is lost.
    fn adds_in_place(&self) -> bool {
        let [source] = &self.sources[..] else { return false };
        source.format.has_forms()
            && self.to.is_none_or(|to| to == source.format)
            && !is_standard(&self.path)
            && source.opened.is_none()
            && same_file::is_same_file(&source.path, &self.path).unwrap_or(false)
    }

    fn write(
        self,
        name: &str,
        output: &mut dyn Write,
        reading: &ReadOptions,
        model: &Normalizer,
        options: &Options,
    ) -> Result<()> {
        let (table, is_zip, several) = (self.new_table(), self.is_zip(), self.sources.len() > 1);
        enclose(
            name,
            output,
            table.and_then(Format::writer),
            |Sink { output, mut writer, .. }| {
                for Source { path, format, opened } in self.sources {
                    let mut document = opened.map_or_else(|| Document::open(path, reading), Ok)?;
                    let to = self.to.unwrap_or(format);
                    document.reading.repack = is_zip && to == format;
                    let mut own = (to != format).then(|| to.writer()).flatten();
                    let (output, writer) =
                        (&mut Ending::new(output), writer.as_deref_mut().or(own.as_mut()));
                    document.stream(model, options, Sink { name, output, writer })?;
                    output
                        .close(to.joint().filter(|_| several).unwrap_or(0))
                        .map_err(Error::io(name))?;
                }
                Ok(())
            },
        )
    }
}
