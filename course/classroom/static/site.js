// A picture opens at its full size, over the page. A click or Escape closes it.
addEventListener("DOMContentLoaded", () => {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.className = "picture";
  dialog.onclick = () => dialog.close();

  function open(picture) {
    const close = Object.assign(document.createElement("button"), { textContent: "Close" });
    dialog.replaceChildren(close, Object.assign(new Image(), { src: picture.src, alt: picture.alt }));
    dialog.showModal();
  }

  for (const picture of document.querySelectorAll("article img")) {
    picture.tabIndex = 0;
    picture.title = "Open this picture";
    picture.onclick = () => open(picture);
    picture.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // or the same key would press Close
      open(picture);
    };
  }
});

// Text in a drawing is unreadable below three fifths of its size, so a wide one scrolls instead.
addEventListener("load", () => {
  for (const drawing of document.querySelectorAll('article img[src^="data:image/svg"]')) {
    drawing.style.minWidth = `${0.6 * drawing.naturalWidth}px`;
  }
});
