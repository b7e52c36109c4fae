//! The plans on a GPU. CUDA is loaded at run time, and each kernel is compiled from `kernel.cu` on first use.
//!
//! A [`DeviceUnit`] turns a call into a [`variant`] and its arguments, and makes one launch on the caller's stream.

mod compiler;
mod context;
pub mod driver;
mod groups;
mod lane;
mod launch;
mod memory;
mod nest;
pub mod pointers;
mod variant;

pub use context::{Context, describe};
pub use driver::Stream;
pub use lane::lane_of;
pub use launch::{DeviceUnit, List};
pub use memory::DeviceMemory;
pub use variant::{Action, Direction};
