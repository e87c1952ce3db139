// Runs the web example, and puts the stock shaders through the browser's WGSL compiler.

/** `drive.py` says which browsers must have subgroups, so that those checks cannot go missing. */
const mustHaveSubgroups = new URLSearchParams(location.search).has("subgroups");

export async function run(report) {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("this browser gives no WebGPU adapter");
  const hasSubgroups = adapter.features.has("subgroups");
  if (mustHaveSubgroups && !hasSubgroups) throw new Error("the adapter has no subgroups");
  await compileShaders(report, adapter, hasSubgroups);
  await checkExample(report, hasSubgroups);
}

async function compileShaders(report, adapter, hasSubgroups) {
  const device = await adapter.requestDevice({ requiredFeatures: hasSubgroups ? ["subgroups"] : [] });
  const all = await (await fetch("stock-shaders.json")).json();
  const shaders = all.filter((shader) => hasSubgroups || !shader.has_subgroups);
  if (shaders.length === 0) throw new Error("there are no stock shaders to compile");
  const errorOf = (code) => {
    device.pushErrorScope("validation");
    device.createShaderModule({ code });
    return device.popErrorScope();
  };
  if (!(await errorOf("fn broken() -> u32 { return 0.5; }"))) throw new Error("bad WGSL gave no error");
  let refused = 0;
  for (const { name, wgsl, has_subgroups } of shaders) {
    // gexec adds these directives when the device is a browser's.
    const error = await errorOf((has_subgroups ? "enable subgroups; diagnostic(off, subgroup_uniformity);" : "") + wgsl);
    if (error) {
      refused++;
      await report(name, error.message);
    }
  }
  await report(`compiling ${shaders.length} stock shaders`, refused ? `${refused} refused` : undefined);
}

async function checkExample(report, hasSubgroups) {
  const frame = Object.assign(document.createElement("iframe"), { src: "index.html" });
  await new Promise((loaded) => (document.body.appendChild(frame).onload = loaded));
  // A panic ends the module, and leaves its promise pending.
  const trapped = new Promise((resolve) => frame.contentWindow.addEventListener("error", resolve));
  await Promise.race([frame.contentWindow.finished, trapped]);
  const rows = [...frame.contentDocument.querySelectorAll("tr")];
  for (const row of rows) {
    const [device, check, result] = [...row.cells].map((cell) => cell.textContent);
    await report(`${check} on the ${device}`, row.className === "failed" ? result : undefined);
  }
  if (frame.contentDocument.getElementById("state").textContent !== "Done.") await report("example", "it did not finish");
  const fastest = `fastest device, ${hasSubgroups ? "with" : "without"} subgroups`;
  for (const device of [fastest, "baseline device, without subgroups"]) {
    if (!rows.some((row) => row.cells[0].textContent === device)) await report(device, "no check ran");
  }
}
