// One of the inspector's pages in a frame, with the actions of its reader.

/** Runs before the page's own script, so that errors during loading are seen too. */
const WATCHER = `<script>
  window.problems = [];
  addEventListener("error", (event) => problems.push(event.message ?? "a resource failed to load"), true);
  addEventListener("securitypolicyviolation", (event) => problems.push("the page broke " + event.violatedDirective));
  window.alert = () => problems.push("a name ran as a script");
</script>`;

export class Page {
  static async open(name) {
    const response = await fetch(`${name}.html`);
    if (!response.ok) throw new Error(`there is no ${name}.html`);
    const source = (await response.text()).replace("<head>", `<head>${WATCHER}`);
    const src = URL.createObjectURL(new Blob([source], { type: "text/html" }));
    const frame = Object.assign(document.createElement("iframe"), { src, width: 1200, height: 800 });
    await new Promise((loaded) => (document.body.appendChild(frame).onload = loaded));
    return Object.assign(new Page(), { frame, window: frame.contentWindow });
  }

  /** Throws if the page has had an error, or shows a value that JavaScript made up. */
  assertSound() {
    if (this.window.problems.length > 0) throw new Error(this.window.problems.join("; "));
    const shown = this.one("#view").innerHTML + this.one("#details").innerHTML.replace(/<pre>.*<\/pre>/s, "");
    const stray = shown.match(/.{0,60}(NaN|Infinity|undefined|null|false|\[object).{0,20}/);
    if (stray) throw new Error(`the page shows ${stray[0]}`);
  }

  all(selector) {
    return [...this.window.document.querySelectorAll(selector)];
  }

  /** The text of each match, without the arrow that shows whether a group is open. */
  texts(selector) {
    return this.all(selector).map((element) => element.textContent.replace(/^[▾▸] /, ""));
  }

  /** The first match, or the first whose text is `text`. */
  one(selector, text) {
    const element = this.all(selector)[text === undefined ? 0 : this.texts(selector).indexOf(text)];
    if (!element) throw new Error(`there is no ${selector} ${text ?? ""}`);
    return element;
  }

  click(selector, text) {
    this.#act(this.one(selector, text), new this.window.MouseEvent("click", { bubbles: true }));
  }

  search(text) {
    this.one("#search").value = text;
    this.#act(this.one("#search"), new this.window.Event("input"));
  }

  press(key) {
    this.#act(this.one("body"), new this.window.KeyboardEvent("keydown", { key, bubbles: true }));
  }

  async showTab(title) {
    if (this.texts("#tabs .current")[0] === title) return;
    const changed = new Promise((resolve) => this.window.addEventListener("hashchange", resolve));
    this.one("#tabs a", title).click();
    await changed;
    this.assertSound();
  }

  #act(element, event) {
    element.dispatchEvent(event);
    this.assertSound();
  }
}
