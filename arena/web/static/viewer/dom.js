// Names are hostile, so text reaches the page only as text.

export const calm = matchMedia("(prefers-reduced-motion: reduce)");

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Writes each text into the matching child. An unchanged one is left alone, or a screen reader would repeat it. */
export function fill(parent, ...texts) {
  texts.forEach((text, index) => {
    if (parent.children[index].textContent !== text) parent.children[index].textContent = text;
  });
}
