// The player: it shows the frame at a place, and holds the other parts together.
//
// A run has `positions` and `frames`. It may have `steps` (rows of a list, instead of a slider),
// a `unit` for its slider, `tabs`, and ipywidgets as `controls` or in `drawers`.

const AHEAD = 30; // frames to fetch before they are asked for

class Player {
  constructor(saved) {
    this.reel = new Reel(
      saved,
      () => this.open(),
      () => this.showLife(),
    );
    this.steps = new Steps(this);
    this.controls = new Controls(this);
    this.finder = new Finder(this);
    this.quiz = new Quiz(() => this.steps.move(+1));
    for (const part of ["heading", "aside", "page", "notes"]) this[part] = element(`div.${part}`);
    this.heading.ariaLive = "polite";
    this.page.tabIndex = this.notes.tabIndex = 0;
    this.page.onclick = ({ target }) =>
      target.matches("button") && this.reel.send(target.name, target.value);
    this.aside.onclick = ({ target }) => {
      if (target.download) target.href = this.aside.querySelector("img").src; // a link to save it
    };
    this.tabs = (saved.tabs ?? []).map((tab) => button(tab, "", () => this.go({ tab })));
    this.life = element("span.life", { role: "status" });
    const { steps, controls, finder } = this;
    const fullScreen = button("full screen", "Fill the screen, or stop (f)", () =>
      this.toggleFullScreen(),
    );
    const foot = element("div.foot", {}, ...controls.handles, finder.remark, this.life, finder.key);
    const top = element(
      "div.top",
      {},
      element("div", {}, saved.steps ? "" : steps.bar, controls.top, this.heading),
      fullScreen,
    );
    this.element = element(
      "div.course-player",
      { tabIndex: -1, onkeydown: (event) => this.press(event) },
      element(
        "div.side",
        {},
        ...(saved.steps ? [steps.bar, steps.list, controls.drawer, foot] : [this.aside]),
      ),
      element(
        "div.main",
        {},
        top,
        this.quiz.element,
        element("div.tools", {}, element("div.tabs", {}, ...this.tabs), finder.tools),
        finder.viewer.element,
        this.page,
        this.notes,
        saved.steps ? "" : foot,
      ),
    );
    this.element.classList.toggle(
      "tall",
      saved.frames.some((frame) => frame.scene) || "steps" in saved,
    );
    this.open();
    this.showLife();
  }

  get run() {
    return this.reel.run;
  }

  /** Begin on a new run. */
  open() {
    const [{ position, tab }] = this.run.frames;
    this.place = { position, tab, around: "" };
    this.steps.build();
    this.go({});
  }

  async go(change) {
    const place = (this.place = { ...this.place, around: "", ...change });
    this.steps.show();
    for (const tab of this.tabs) tab.ariaPressed = tab.textContent === place.tab;
    let frame = await this.reel.frame(place);
    const around = frame?.scene && !place.around && this.finder.stay(frame.scene);
    if (around) frame = (await this.reel.frame({ ...place, around })) ?? frame;
    if (place !== this.place) return; // the user has moved on meanwhile
    if (frame || !place.around)
      this.show(frame ?? { page: "This step was not saved. Run the cell to see it." });
    this.reel.send("show", { ...place, around: "" });
    this.fetchAhead(place);
  }

  show(frame) {
    for (const part of ["heading", "aside", "notes"]) this[part].innerHTML = frame[part] ?? "";
    keepingFocus(this.page, () => (this.page.innerHTML = frame.page));
    this.page.hidden = Boolean(frame.scene);
    for (const part of [this.finder.tools, this.finder.key, this.finder.viewer.element])
      part.hidden = !frame.scene;
    this.quiz.show(frame.answer);
    this.steps.learn(frame);
    if (frame.scene) this.finder.show(frame.scene);
    for (const box of [this.page, ...this.page.querySelectorAll("pre")]) {
      scrollWithin(box, box.querySelector(".removed, .added, .path"));
    }
  }

  /** One at a time and the nearest first, so that a click never waits for more than one. */
  async fetchAhead(place) {
    const distance = (position) => Math.abs(position - place.position - 0.5);
    for (const position of this.run.positions
      .toSorted((a, b) => distance(a) - distance(b))
      .slice(0, AHEAD)) {
      const frame = await this.reel.frame({ ...place, position, around: "" });
      if (place !== this.place) return;
      if (frame) this.steps.learn(frame);
    }
  }

  showLife() {
    const { live } = this.reel,
      { controls, drawers, frames } = this.run;
    const needsKernel = controls || drawers || frames[0].scene?.redraws;
    this.life.textContent =
      live || !needsKernel ? "" : "Saved copy. Run the cell to bring it to life.";
    this.element.classList.toggle("live", live);
    this.controls.setLive(live);
    this.steps.build();
    this.steps.show();
    this.reel.send("show", { ...this.place, around: "" });
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else this.element.requestFullscreen();
  }

  press(event) {
    const {
      steps,
      finder,
      finder: { viewer },
    } = this;
    const typing = event.target.matches(
      "textarea, select, input:not([type=checkbox]), [role=slider]",
    );
    if (event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter"))
      return;
    event.stopPropagation(); // or JupyterLab would take plain keys for commands on the cell
    if (typing) return;
    const pan = (right, down) => () => viewer.pan(60 * right, 60 * down);
    const graphKeys = {
      n: () => finder.nextChange(+1),
      p: () => finder.nextChange(-1),
      "/": () => finder.name.focus(),
      "+": () => viewer.zoom(1.25),
      "-": () => viewer.zoom(0.8),
      0: () => finder.toggleFit(),
      ShiftArrowLeft: pan(1, 0),
      ShiftArrowRight: pan(-1, 0),
      ShiftArrowUp: pan(0, 1),
      ShiftArrowDown: pan(0, -1),
    };
    const keys = {
      ArrowLeft: () => steps.move(-1),
      ArrowRight: () => steps.move(+1),
      f: () => this.toggleFullScreen(),
      Home: () => this.go({ position: this.run.positions[0] }),
      End: () => this.go({ position: this.run.positions.at(-1) }),
      ...(viewer.element.hidden ? {} : graphKeys),
    };
    const action =
      keys[(event.shiftKey && event.key.startsWith("Arrow") ? "Shift" : "") + event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}

/** Put a player in the place of the still picture that stands before its script. */
async function start(script, style) {
  const unzip = async (url) =>
    new Response((await fetch(url)).body.pipeThrough(new DecompressionStream("gzip"))).json();
  const [run, frames] = await Promise.all([script.dataset.run, script.dataset.frames].map(unzip));
  const { element: player } = new Player({ ...run, frames: [...run.frames, ...frames] });
  script.previousElementSibling.replaceChildren(element("style", {}, style), player);
}
