//! A watched folder, saved to in the ways that editors have.

use std::fs;
use std::time::Duration;

use super::*;

#[test]
fn every_way_of_saving_reaches_the_plan() -> Result<()> {
    let folder = new_folder("watched");
    let inner = folder.join("inner");
    let [path, temporary, backup] = ["set.wgsl", "set.tmp", "set.wgsl~"].map(|n| inner.join(n));
    let setting = |number: u32| format!("data[i] = {number}u;");
    fs::create_dir(&inner).unwrap();
    fs::write(&path, setting(0)).unwrap();

    let files = &ShaderFiles::watching(&folder)?;
    let region = &mut GBufferRegion::new(baseline());
    let data = region.upload(&[0])?;
    let mut plan = builder().each_file(files, "inner/set.wgsl")?.compile(region, &(), data)?;
    // It reloads, as a frame loop would, until the item or the error has `wanted` in it.
    let mut wait_for = |wanted: &str| {
        let has_come = (0..6000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            let outcome = plan.reload(region);
            plan.run(region).unwrap();
            format!("{outcome:?} {:?}", read(region, data)).contains(wanted)
        });
        assert!(has_come, "{wanted} never came");
    };

    fs::write(&path, setting(1)).unwrap();
    wait_for("Ok([1])");
    // A watch on the file itself would be lost with the first rename.
    for number in [2, 3] {
        fs::write(&temporary, setting(number)).unwrap();
        fs::rename(&temporary, &path).unwrap();
        wait_for(&format!("Ok([{number}])"));
    }
    fs::rename(&path, &backup).unwrap();
    fs::write(&path, setting(4)).unwrap();
    wait_for("Ok([4])");

    fs::remove_dir_all(&inner).unwrap();
    wait_for("cannot be read");
    wait_for("Ok(false) Ok([4])");
    fs::create_dir(&inner).unwrap();
    fs::write(&path, "data[i] = nope;").unwrap();
    wait_for("set.wgsl, line 1");
    fs::write(&path, setting(5)).unwrap();
    wait_for("Ok([5])");
    Ok(())
}

#[test]
fn a_folder_that_does_not_exist_cannot_be_watched() {
    let missing = new_folder("unwatched").join("missing");
    assert_error(ShaderFiles::watching(missing), &["missing", "no such folder"]);
}
