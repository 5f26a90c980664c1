// Makes a flame graph zoom when it is opened in a browser. Elsewhere it is a plain picture.
'use strict';

const LETTER_WIDTH = 7;
const ROUNDING = 0.01;

const boxes = [...document.querySelectorAll('g')].map((group) => {
  const rect = /** @type {SVGRectElement} */ (group.querySelector('rect'));
  return {
    group,
    rect,
    text: /** @type {SVGTextElement} */ (group.querySelector('text')),
    label: [...(group.getAttribute('data-label') ?? '')],
    x: Number(rect.getAttribute('x')),
    width: Number(rect.getAttribute('width')),
  };
});

/**
 * @param {string[]} letters
 * @param {number} width
 */
function fit(letters, width) {
  const room = Math.floor(width / LETTER_WIDTH) - 1;
  if (room < 3) {
    return '';
  }
  return letters.length > room ? `${letters.slice(0, room - 1).join('')}…` : letters.join('');
}

/** @param {{x: number, width: number}} focus */
function zoom(focus) {
  const whole = boxes[0];
  const scale = whole.width / focus.width;
  for (const box of boxes) {
    const start = Math.max(box.x, focus.x);
    const overlap = Math.min(box.x + box.width, focus.x + focus.width) - start;
    const x = whole.x + (start - focus.x) * scale;
    box.group.style.display = overlap > ROUNDING ? '' : 'none';
    if (overlap > ROUNDING) {
      box.rect.setAttribute('x', String(x));
      box.rect.setAttribute('width', String(overlap * scale));
      box.text.setAttribute('x', String(x + 4));
      box.text.textContent = fit(box.label, overlap * scale);
    }
  }
}

for (const box of boxes) {
  box.group.addEventListener('click', () => zoom(box));
}
