"use strict";

/** Images side by side that share one zoom, pan, brightness and contrast. */
class Viewer {
  static SLIDERS = ["zoom", "brightness", "contrast"];
  // x and y are the point at the middle of each pane, as fractions of the image.
  static WHOLE = { zoom: 1, x: 0.5, y: 0.5 };
  static UNADJUSTED = { brightness: 1, contrast: 1, inverted: false };

  constructor() {
    this.panes = document.getElementById("panes");
    this.view = { ...Viewer.WHOLE, ...Viewer.UNADJUSTED };
    for (const name of Viewer.SLIDERS) {
      const slider = document.getElementById(name);
      slider.addEventListener("input", () => this.set({ [name]: slider.valueAsNumber }));
    }
    document.getElementById("invert").addEventListener("click", () => this.invert());
    document.getElementById("reset").addEventListener("click", () => this.reset());
    this.panes.addEventListener("contextmenu", (event) => event.preventDefault());
    new ResizeObserver(() => this.draw()).observe(this.panes);
  }

  /** Show a case whole, as bright as the last. Resolves to the paths of the images that did not load. */
  async show(item) {
    this.item = item;
    const captioned = item.images.length > 1;
    this.panes.replaceChildren(
      ...item.images.map((path, index) => this.makePane(path, captioned ? "AB"[index] : null)),
    );
    this.set(Viewer.WHOLE);
    const loads = await Promise.allSettled([...this.panes.querySelectorAll("img")].map((image) => image.decode()));
    return item.images.filter((_, index) => loads[index].status === "rejected");
  }

  makePane(path, caption) {
    const image = Object.assign(new Image(), { src: path, alt: `Radiograph ${caption ?? ""}` });
    const film = Object.assign(document.createElement("div"), { className: "film" });
    film.append(image);
    if (this.item.box) film.append(this.makeBox(...this.item.box));

    const pane = Object.assign(document.createElement("figure"), { className: "pane" });
    pane.append(film);
    if (caption) pane.append(Object.assign(document.createElement("figcaption"), { textContent: caption }));
    pane.addEventListener("wheel", (event) => this.onWheel(event, pane), { passive: false });
    pane.addEventListener("pointerdown", (event) => this.onPress(event, pane));
    pane.addEventListener("pointermove", (event) => this.onDrag(event, pane));
    pane.addEventListener("dblclick", () => this.reset());
    return pane;
  }

  makeBox(x0, y0, x1, y1) {
    const box = Object.assign(document.createElement("div"), { className: "box" });
    const [left, top, width, height] = [x0, y0, x1 - x0, y1 - y0].map((share) => `${100 * share}%`);
    Object.assign(box.style, { left, top, width, height });
    return box;
  }

  onWheel(event, pane) {
    event.preventDefault();
    const bounds = pane.getBoundingClientRect();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    this.zoomBy(
      Math.exp(-pixels / 500),
      event.clientX - bounds.left - bounds.width / 2,
      event.clientY - bounds.top - bounds.height / 2,
    );
  }

  onPress(event, pane) {
    pane.setPointerCapture(event.pointerId);
    this.pointer = event;
  }

  onDrag(event, pane) {
    if (!pane.hasPointerCapture(event.pointerId)) return;
    const [dx, dy] = [event.clientX - this.pointer.clientX, event.clientY - this.pointer.clientY];
    this.pointer = event;
    if (event.buttons === 2) {
      this.scale("contrast", Math.exp(dx / 300));
      this.scale("brightness", Math.exp(-dy / 300));
    } else {
      this.panBy(dx, dy);
    }
  }

  /** Zoom while the point (dx, dy) pixels from the middle of the pane stays where it is. */
  zoomBy(factor, dx = 0, dy = 0) {
    const before = this.view.zoom;
    this.scale("zoom", factor);
    const drift = this.view.zoom / before - 1;
    this.panBy(-dx * drift, -dy * drift);
  }

  panBy(dx, dy) {
    const { width, height } = this.filmSize();
    this.set({ x: this.view.x - dx / width, y: this.view.y - dy / height });
  }

  scale(name, factor) {
    this.set({ [name]: this.view[name] * factor });
  }

  invert() {
    this.set({ inverted: !this.view.inverted });
  }

  reset() {
    this.set({ ...Viewer.WHOLE, ...Viewer.UNADJUSTED });
  }

  set(changes) {
    const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
    const view = Object.assign(this.view, changes);
    for (const name of Viewer.SLIDERS) {
      const slider = document.getElementById(name);
      slider.value = view[name] = clamp(view[name], Number(slider.min), Number(slider.max));
    }
    view.x = clamp(view.x, 0, 1);
    view.y = clamp(view.y, 0, 1);
    document.getElementById("invert").setAttribute("aria-pressed", view.inverted);
    this.draw();
  }

  filmSize() {
    const pane = this.panes.firstElementChild.getBoundingClientRect();
    const { width, height } = this.item;
    const scale = this.view.zoom * Math.min(pane.width / width, pane.height / height);
    return { width: scale * width, height: scale * height };
  }

  draw() {
    if (!this.item) return;
    const { x, y, brightness, contrast, inverted } = this.view;
    const { width, height } = this.filmSize();
    for (const film of this.panes.querySelectorAll(".film")) {
      Object.assign(film.style, {
        width: `${width}px`,
        height: `${height}px`,
        left: `calc(50% - ${x * width}px)`,
        top: `calc(50% - ${y * height}px)`,
      });
      film.firstChild.style.filter = `invert(${Number(inverted)}) brightness(${brightness}) contrast(${contrast})`;
    }
  }
}
