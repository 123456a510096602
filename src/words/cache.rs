//! Proposing once for each distinct token.

use super::knowledge::Token;
use super::neural;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::{Arc, PoisonError, RwLock};

/// A cache that has this many entries starts again.
const CAPACITY: usize = 150_000;
/// A longer key is not kept, so that the number of entries bounds the memory.
const LONGEST_KEY: usize = 256;

/// New tokens are split into so many batches, as long as each has a size in this range. The tokens
/// of a batch share work.
const BATCHES: usize = 24;
const SIZES: [usize; 2] = [neural::Decoder::BATCH, 8 * neural::Decoder::BATCH];

/// Values by folded source, for tokens that are decoded and for those that are copied.
pub struct Cache<T>(RwLock<[FxHashMap<String, Arc<T>>; 2]>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T: Send + Sync> Cache<T> {
    /// A value for each token. `make` gets those that are new, in batches of like length which the
    /// input alone decides.
    pub fn get(
        &self,
        segments: &[&[Token]],
        make: impl Fn(&[&Token]) -> Vec<T> + Sync,
    ) -> Vec<Vec<Arc<T>>> {
        // No lock is held while rayon waits, as its thread may take up another caller's job.
        let look_up = |tokens: &&[Token]| {
            let maps = self.0.read().unwrap_or_else(PoisonError::into_inner);
            tokens
                .iter()
                .map(|token| maps[usize::from(token.copied)].get(&token.key).cloned())
                .collect()
        };
        let known: Vec<Vec<Option<Arc<T>>>> = segments.par_iter().map(look_up).collect();
        let tokens = segments.iter().copied().flatten().zip(known.iter().flatten());
        let mut new: Vec<&Token> =
            tokens.filter(|(_, value)| value.is_none()).map(|(token, _)| token).collect();
        fn order<'a>(token: &'a Token) -> (usize, &'a str, bool) {
            (token.key.len(), &token.key, token.copied)
        }
        new.par_sort_unstable_by(|a, b| order(a).cmp(&order(b)));
        new.dedup_by(|a, b| order(a) == order(b));
        let made: Vec<Arc<T>> = new
            .par_chunks((new.len() / BATCHES).clamp(SIZES[0], SIZES[1]).next_multiple_of(SIZES[0]))
            .with_max_len(1)
            .flat_map_iter(|batch| make(batch).into_iter().map(Arc::new))
            .collect();

        let mut maps = self.0.write().unwrap_or_else(PoisonError::into_inner);
        for (token, value) in
            new.iter().zip(&made).filter(|(token, _)| token.key.len() <= LONGEST_KEY)
        {
            let map = &mut maps[usize::from(token.copied)];
            if map.len() >= CAPACITY {
                map.clear();
            }
            map.insert(token.key.clone(), value.clone());
        }
        drop(maps);
        let made =
            |token: &Token| made[new.partition_point(|other| order(other) < order(token))].clone();
        let fill = |(tokens, known): (&&[Token], Vec<Option<Arc<T>>>)| {
            tokens
                .iter()
                .zip(known)
                .map(|(token, value)| value.unwrap_or_else(|| made(token)))
                .collect()
        };
        segments.par_iter().zip(known).map(fill).collect()
    }
}
