// Building elements. Texts only ever become text nodes, so no name can become markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | EventListener>} attributes functions are listeners
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      element.addEventListener(name, value);
    } else {
      element.setAttribute(name, String(value));
    }
  }
  fill(element, children);
  return element;
}

/**
 * Replaces the content of an element.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
function fill(element, children) {
  element.replaceChildren();
  for (const child of children.flat()) {
    if (child) {
      element.append(child);
    }
  }
}

/** @param {string} selector of something that index.html has */
function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * An element whose content is made anew whenever one of the choices changes.
 * @param {Choice<any>[]} choices
 * @param {() => (Child | Child[])[]} content
 */
function live(choices, content) {
  const element = h('div');
  follow(choices, () => fill(element, content()));
  return element;
}

/** @param {string} section */
function notesOf(section) {
  return rowsOf('notes')
    .filter((note) => note.section === section)
    .map((note) => note.text);
}

/**
 * A plain link would replace the choices in the address.
 * @param {string} id
 * @param {string} text
 */
function sectionLink(id, text) {
  const click = (/** @type {Event} */ event) => {
    event.preventDefault();
    chosenSection.set(id);
  };
  return h('a', {href: `#section=${id}`, click}, text);
}

/** Call it after all else is in the address, since other choices move the sections. */
function followSection() {
  const sections = [...document.querySelectorAll('section')];
  const named = (/** @type {string} */ id) => sections.find((section) => section.id === id);
  keepInAddress('section', chosenSection, {
    format: String,
    parse: (id) => named(id)?.id,
    isStep: true,
  });
  follow([chosenSection], () => {
    named(chosenSection.value)?.scrollIntoView();
    named(chosenSection.value)?.focus({preventScroll: true});
  });
}

/**
 * @param {string} id
 * @param {string} heading
 * @param {string} lead
 * @param {(Child | Child[])[]} content
 */
function addSection(id, heading, lead, ...content) {
  find('nav').append(sectionLink(id, heading));
  find('main').append(
    h(
      'section',
      {id, tabindex: -1},
      h('h2', {}, heading),
      h('p', {class: 'lead'}, lead),
      ...content,
      notesOf(id).map((text) => h('p', {class: 'note'}, text)),
    ),
  );
}

/**
 * A menu that sets a choice to the position of an option; nothing if there is only one.
 * Like a search box, it is kept in the address under its label.
 * @param {string} label
 * @param {string[]} options
 * @param {Choice<number>} choice
 */
function menu(label, options, choice) {
  const select = h(
    'select',
    {'aria-label': label},
    options.map((option) => h('option', {}, option)),
  );
  select.addEventListener('change', () => choice.set(select.selectedIndex));
  follow([choice], () => (select.selectedIndex = choice.value));
  keepInAddress(label, choice, oneOf(options));
  return options.length > 1 && h('label', {}, label, select);
}

function metricMenu() {
  return menu(
    'Metric',
    METRICS.map((metric) => metric.name),
    chosenMetric,
  );
}

/**
 * @param {string} label
 * @param {Choice<string>} choice gets the text in lower case
 */
function searchBox(label, choice) {
  const input = h('input', {
    type: 'search',
    placeholder: label,
    'aria-label': label,
  });
  const plain = (/** @type {string} */ text) => text.trim().toLowerCase();
  input.addEventListener('input', () => choice.set(plain(input.value)));
  follow([choice], () => {
    if (plain(input.value) !== choice.value) {
      input.value = choice.value;
    }
  });
  keepInAddress(label.split(' ')[0], choice, {format: String, parse: plain});
  return input;
}

/**
 * @param {(string | false)[]} lines without any, the tooltip is hidden
 * @param {number} x in the window
 * @param {number} y
 */
function showTooltip(lines, x, y) {
  const tooltip = find('#tooltip');
  fill(
    tooltip,
    lines.map((line) => line && h('div', {}, line)),
  );
  tooltip.hidden = !lines.some(Boolean);
  const left = Math.min(x + 14, innerWidth - tooltip.offsetWidth - 20);
  const fitsBelow = y + tooltip.offsetHeight + 24 < innerHeight;
  tooltip.style.left = `${Math.max(4, left)}px`;
  tooltip.style.top = `${y + (fitsBelow ? 18 : -tooltip.offsetHeight - 10)}px`;
}

function hideTooltip() {
  find('#tooltip').hidden = true;
}

/**
 * @param {HTMLElement} element
 * @param {(event: MouseEvent) => (string | false)[]} describe gives lines, or none
 */
function addTooltip(element, describe) {
  element.addEventListener('mousemove', (event) =>
    showTooltip(describe(event), event.clientX, event.clientY),
  );
  for (const type of ['mouseleave', 'click']) {
    element.addEventListener(type, hideTooltip);
  }
  return element;
}

/**
 * A region's name, which chooses it when clicked.
 * @param {number} region
 * @param {string} [color]
 */
function regionButton(region, color) {
  if (region === NONE) {
    return h('span', {class: 'muted'}, 'in no region');
  }
  const {name, label, family} = NAMES[region];
  return h(
    'button',
    {
      class: 'region clip',
      title: name,
      'data-region': region,
      click: () => openPanel(chosenRegion, region),
    },
    swatch(color ?? FAMILIES[family].color),
    label,
  );
}
