//! Values that may be written as one word in place of a list or of keys.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::{Deserialize, Deserializer, de};

pub trait FromWord {
    fn from_word(word: &str) -> Self;
}

impl<T: From<String>> FromWord for Vec<T> {
    fn from_word(word: &str) -> Self {
        vec![word.to_owned().into()]
    }
}

/// Unlike an untagged enum, it keeps the place and the cause of a mistake in the long form.
#[derive(Clone, Debug, Default)]
pub struct Short<T>(pub T);

impl<'de, T: FromWord + Deserialize<'de>> Deserialize<'de> for Short<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: FromWord + Deserialize<'de>> de::Visitor<'de> for Either<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a path; put one that looks like a number in quotes")
            }

            fn visit_str<E: de::Error>(self, word: &str) -> Result<T, E> {
                Ok(T::from_word(word))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
                T::deserialize(SeqAccessDeserializer::new(items))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, keys: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(keys))
            }
        }

        deserializer.deserialize_any(Either(PhantomData)).map(Self)
    }
}

impl<T: JsonSchema> JsonSchema for Short<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Short{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [{"type": "string"}, generator.subschema_for::<T>()]})
    }
}
