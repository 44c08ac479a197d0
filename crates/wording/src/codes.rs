//! Enums whose variants are the codes of one section of the catalog.

/// Declares such an enum, with `ALL`, `key` and `message`. A test checks each key against the catalog.
///
/// ```text
/// codes! { pub enum Iron in "iron" { Deficient = "deficient", Adequate = "adequate" } }
/// ```
#[macro_export]
macro_rules! codes {
    ($(#[$doc:meta])* pub enum $name:ident in $section:literal {
        $($(#[$variant_doc:meta])* $variant:ident = $key:literal),* $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$variant_doc])* $variant),* }

        impl $name {
            pub const ALL: [Self; [$($key),*].len()] = [$(Self::$variant),*];

            /// The code that rows give, which never changes.
            pub const fn key(self) -> &'static str {
                const KEYS: &[&str] = &[$($key),*];
                KEYS[self as usize]
            }

            pub const fn message(self) -> $crate::Message {
                $crate::Message::new($section, self.key())
            }
        }

        impl From<$name> for $crate::Value {
            fn from(code: $name) -> Self {
                code.message().into()
            }
        }
    };
}
