//! Tests take turns at the graphics card, since some drivers crash or hang with devices on several threads at once.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::{Mutex, MutexGuard, PoisonError};

use eframe::egui_wgpu::{WgpuSetup, WgpuSetupExisting};
use kiln::render::{gpu, hardware};

/// Take it before a device is made, and drop it after. A thread that has it may take it again.
pub struct Turn {
    _held: Rc<MutexGuard<'static, ()>>,
}

impl Turn {
    pub fn take() -> Self {
        static CARD: Mutex<()> = Mutex::new(());
        thread_local!(static OWN: RefCell<Weak<MutexGuard<'static, ()>>> = const { RefCell::new(Weak::new()) });
        let wait = || Rc::new(CARD.lock().unwrap_or_else(PoisonError::into_inner));
        let held = OWN.with_borrow(Weak::upgrade).unwrap_or_else(wait);
        OWN.set(Rc::downgrade(&held));
        Self { _held: held }
    }

    /// A new device for an editor, on the process's one instance.
    pub fn editor_setup(&self) -> WgpuSetup {
        let (instance, adapter) = hardware::headless().unwrap().clone();
        let (device, queue) = hardware::open_device(&adapter, &gpu::device_descriptor(&adapter)).unwrap();
        WgpuSetup::Existing(WgpuSetupExisting { instance, adapter, device, queue })
    }
}
