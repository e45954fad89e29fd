// xterm styles itself with `<style>` elements and `style` attributes, which the content security policy forbids.
// The same rules are allowed through the CSS object model, which markup from an agent cannot reach.

// xterm makes its cells with the page's own document, whichever it is given.
HTMLSpanElement.prototype.setAttribute = function (name, value) {
  if (name === "style") this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
};

/** A document to give xterm as its `documentOverride`. */
export function bridgedDocument(): { document: Document; close: () => void } {
  const sheets = new Map<CSSStyleSheet, MutationObserver>();

  function adopt(style: HTMLStyleElement): void {
    const sheet = new CSSStyleSheet();
    const copy = () => sheet.replaceSync(style.textContent);
    const observer = new MutationObserver(copy);
    observer.observe(style, { childList: true });
    copy();
    sheets.set(sheet, observer);
    document.adoptedStyleSheets.push(sheet);
  }

  function createElement(tag: string): HTMLElement {
    const element = document.createElement(tag);
    element.appendChild = (child) => {
      if (child instanceof HTMLStyleElement) adopt(child);
      else element.append(child);
      return child;
    };
    return element;
  }

  return {
    document: new Proxy(document, {
      get(target, key) {
        const value: unknown = key === "createElement" ? createElement : Reflect.get(target, key);
        return typeof value === "function" ? value.bind(target) : value;
      },
    }),
    close() {
      for (const observer of sheets.values()) observer.disconnect();
      document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => !sheets.has(sheet));
    },
  };
}
