// What this browser keeps between visits. Where that is blocked, nothing is kept.

export function remembered(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

export function remember(key, text) {
  try {
    localStorage.setItem(key, text);
  } catch {
    // The choice then lasts as long as the page.
  }
}
