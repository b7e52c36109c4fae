//! What is timed, and who takes part.

use std::fmt;

use clap::ValueEnum;

pub const SFPACK: &str = "sfpack";
pub const MPI: &str = "MPI";
pub const HAND: &str = "hand";
pub const MEMCPY: &str = "memcpy";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Mode {
    Pack,
    Unpack,
    Pipeline,
    IsendRecv,
    IrecvSend,
    IsendIrecv,
    IrecvIsend,
    PingPong,
}

/// Modes that share their contenders, and are averaged together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suite {
    Local,
    Pipeline,
    Messages,
}

impl Mode {
    pub fn suite(self) -> Suite {
        match self {
            Self::Pack | Self::Unpack => Suite::Local,
            Self::Pipeline => Suite::Pipeline,
            _ => Suite::Messages,
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.to_possible_value().expect("no mode is hidden").get_name())
    }
}

impl Suite {
    pub const ALL: [Self; 3] = [Self::Local, Self::Pipeline, Self::Messages];

    pub fn heading(self) -> &'static str {
        match self {
            Self::Local => "Pack and unpack: sfpack's speed over each peer's",
            Self::Pipeline => "Pipelined pack: the speed in segments over that in one piece",
            Self::Messages => "Messages: the speed with sfpack over that of the MPI with the datatype",
        }
    }
}
