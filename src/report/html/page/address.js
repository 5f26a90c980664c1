// Keeps the reader's choices in the address, so that a view can be reloaded, sent, and undone.
// A text from the address is only ever compared, parsed as a number, or put into a search box.

/**
 * @template T
 * @typedef {object} AddressForm
 * @property {(value: T) => string} format
 * @property {(text: string) => T | undefined} parse gives undefined for what this page lacks
 * @property {boolean} [isStep] whether Back undoes a change
 */

/** @type {Map<string, {choice: Choice<any>, form: AddressForm<any>, initial: any}>} */
const ADDRESS_PARTS = new Map();

/**
 * Call it while the sections are added. The choice's value at that time needs no address.
 * @template T
 * @param {string} name
 * @param {Choice<T>} choice
 * @param {AddressForm<T>} form
 */
function keepInAddress(name, choice, form) {
  const key = name.toLowerCase().replaceAll(' ', '-');
  const earlier = ADDRESS_PARTS.get(key);
  if (!earlier) {
    ADDRESS_PARTS.set(key, {choice, form, initial: choice.value});
  } else if (earlier.choice !== choice) {
    keepInAddress(`${name} again`, choice, form);
  }
}

/**
 * The form of a position in a list. Its text still holds for a page of the next run.
 * @param {string[]} texts
 * @returns {AddressForm<number>}
 */
function oneOf(texts) {
  return {
    format: (position) => texts[position] ?? '',
    parse: (text) => (texts.includes(text) ? texts.indexOf(text) : undefined),
  };
}

/** The choices that differ from those of a page without an address. */
function currentAddress() {
  const address = new URLSearchParams();
  for (const [key, {choice, form, initial}] of ADDRESS_PARTS) {
    if (form.format(choice.value) !== form.format(initial)) {
      address.set(key, form.format(choice.value));
    }
  }
  return address;
}

function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  for (const [key, {choice, form, initial}] of ADDRESS_PARTS) {
    const text = address.get(key);
    const value = (text === null ? undefined : form.parse(text)) ?? initial;
    if (form.format(value) !== form.format(choice.value)) {
      choice.set(value);
    }
  }
}

/** Restores the view of the address, and keeps the two alike from then on. */
function followAddress() {
  readAddress();
  let written = currentAddress();
  const write = () => {
    const address = currentAddress();
    const changed = [...ADDRESS_PARTS].filter(([key]) => address.get(key) !== written.get(key));
    const isStep = changed.some(([, {form}]) => form.isStep);
    written = address;
    if (changed.length > 0) {
      history[isStep ? 'pushState' : 'replaceState'](null, '', `#${address}`);
    }
  };
  // One click may change several choices, which must make one step.
  for (const {choice} of ADDRESS_PARTS.values()) {
    choice.followers.push(() => queueMicrotask(write));
  }
  addEventListener('popstate', () => {
    readAddress();
    written = currentAddress();
  });
}
