//! EMR Serverless, which charges for each driver and executor as a worker of a size that it offers.

use crate::units::Usd;

pub const TITLE: &str = "EMR Serverless";
/// For an hour on x86 in us-east-1. `docs/methods/bill.md` gives their date.
const FOR_A_VCPU: Usd = Usd(0.052_624);
const FOR_A_GB: Usd = Usd(0.005_778_5);

/// From its user guide's "Supported worker configurations": vCPUs, and the least memory, the most
/// and the step between, in GB.
const SIZES: [(u32, [f64; 3]); 8] = [
    (1, [2.0, 8.0, 1.0]),
    (2, [4.0, 16.0, 1.0]),
    (4, [8.0, 30.0, 1.0]),
    (8, [16.0, 60.0, 4.0]),
    (16, [32.0, 120.0, 8.0]),
    (32, [60.0, 60.0, 1.0]),
    (32, [120.0, 120.0, 1.0]),
    (32, [244.0, 244.0, 1.0]),
];

/// The vCPUs and the memory of the smallest worker that holds such a process, if any does.
pub fn worker(cores: u32, gib: f64) -> Option<(u32, f64)> {
    let holds = |(vcpus, [_, most, _]): &(u32, [f64; 3])| cores <= *vcpus && gib <= *most;
    let (vcpus, [least, _, step]) = SIZES.into_iter().find(holds)?;
    Some((vcpus, ((gib / step).ceil() * step).max(least)))
}

pub fn price(vcpu_hours: f64, gib_hours: f64) -> Usd {
    FOR_A_VCPU * vcpu_hours + FOR_A_GB * gib_hours
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_gets_the_next_size_that_is_offered() {
        assert_eq!(worker(1, 1.375), Some((1, 2.0)));
        assert_eq!(worker(5, 17.6), Some((8, 20.0)));
        assert_eq!(worker(4, 31.0), Some((8, 32.0)));
        assert_eq!(worker(16, 130.0), Some((32, 244.0)));
        assert_eq!(worker(48, 100.0), None);
    }
}
