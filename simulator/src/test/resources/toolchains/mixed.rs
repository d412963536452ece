// A panic through C++ frames, and a C++ exception through Rust frames.
#![allow(stable_features)]
#![feature(c_unwind)]
extern "C-unwind" {
    fn through_cxx(callback: extern "C-unwind" fn());
    fn cxx_catch(callback: extern "C-unwind" fn());
    fn cxx_throw();
}
struct Noisy;
impl Drop for Noisy {
    fn drop(&mut self) {
        println!("Rust drop, panicking {}", std::thread::panicking());
    }
}
extern "C-unwind" fn panics() {
    let _noisy = Noisy;
    panic!("on purpose");
}
extern "C-unwind" fn throws() {
    let _noisy = Noisy;
    unsafe { cxx_throw() }
}
fn main() {
    let result = std::panic::catch_unwind(|| unsafe { through_cxx(panics) });
    println!("Rust caught {}", result.is_err());
    unsafe { cxx_catch(throws) }
}
