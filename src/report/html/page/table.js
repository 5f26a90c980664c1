// A table that sorts by any column, and shows its rows a page at a time.

/**
 * @typedef {object} TableColumn
 * @property {string} heading
 * @property {(row: Row) => number | string | null} value to sort by
 * @property {(row: Row) => Child} [cell] what to show instead of the value
 * @property {string} [style] "text" for words; "text name" and "text wrap" for long ones
 * @property {string} [help]
 */

const FIRST_ROWS = 15;
const FURTHER_ROWS = 200;

/** @returns {TableColumn} */
function regionColumn(heading = 'Region') {
  return {
    heading,
    style: 'text name',
    value: (row) => NAMES[row.region]?.label ?? '',
    cell: (row) => regionButton(row.region),
  };
}

/**
 * @param {string} heading
 * @param {string} key
 * @param {string} [style]
 * @returns {TableColumn}
 */
function textColumn(heading, key, style = 'text') {
  return {
    heading,
    style,
    value: (row) => row[key],
    cell: (row) => h('span', {title: row[key]}, row[key]),
  };
}

/**
 * @param {string} heading
 * @param {string} key
 * @param {string} unit
 * @param {string} [help]
 * @returns {TableColumn}
 */
function quantityColumn(heading, key, unit, help) {
  return {heading, help, value: (row) => row[key], cell: (row) => formatQuantity(row[key], unit)};
}

/**
 * For numbers that name something, such as ranks, where -1 is unknown.
 * @param {string} heading
 * @param {string} key
 * @returns {TableColumn}
 */
function numberColumn(heading, key) {
  return {heading, value: (row) => (row[key] === NONE ? null : row[key])};
}

/**
 * Unknown values come last in either direction.
 * @param {Row[]} rows
 * @param {TableColumn} column
 * @param {boolean} isRising
 */
function sortRows(rows, column, isRising) {
  const collator = new Intl.Collator('en', {numeric: true});
  const keyed = rows.map((row) => ({row, key: column.value(row)}));
  const known = keyed.filter(({key}) => key !== null && !Number.isNaN(key));
  known.sort(
    (a, b) =>
      (isRising ? 1 : -1) *
      (typeof a.key === 'string'
        ? collator.compare(a.key, String(b.key))
        : Number(a.key) - Number(b.key)),
  );
  return [...known, ...keyed.filter(({key}) => key === null || Number.isNaN(key))].map(
    ({row}) => row,
  );
}

class SortableTable {
  /** @param {string} [sortedBy] the heading of the column that falls at first */
  constructor(sortedBy) {
    this.sortedBy = sortedBy;
    this.isRising = false;
    this.shown = FIRST_ROWS;
    this.element = h('div');
  }

  /**
   * Keeps the order that the reader chose.
   * @param {TableColumn[]} columns
   * @param {Row[]} rows
   * @param {Record<string, string>[]} [footers] last rows, as texts by heading
   */
  show(columns, rows, footers = []) {
    const redraw = () => this.show(columns, rows, footers);
    const column = columns.find((each) => each.heading === this.sortedBy);
    const sorted = column ? sortRows(rows, column, this.isRising) : rows;
    /** @type {(content: (column: TableColumn) => Child) => HTMLElement} */
    const line = (content) =>
      h(
        'tr',
        {},
        columns.map((each) => h('td', {class: each.style ?? ''}, content(each))),
      );
    const body = sorted
      .slice(0, this.shown)
      .map((row) => line((each) => (each.cell ? each.cell(row) : String(each.value(row) ?? '–'))));
    const showMore = () => {
      const first = this.shown;
      this.shown += FURTHER_ROWS;
      redraw();
      this.element.querySelectorAll('tbody tr')[first].querySelector('button')?.focus();
    };
    fill(this.element, [
      h(
        'div',
        {class: 'scroller'},
        h(
          'table',
          {},
          h(
            'thead',
            {},
            h(
              'tr',
              {},
              columns.map((each) => this.heading(each, redraw)),
            ),
          ),
          h('tbody', {}, body),
          h(
            'tfoot',
            {},
            footers.map((footer) => line((each) => footer[each.heading])),
          ),
        ),
      ),
      rows.length > this.shown &&
        h(
          'button',
          {class: 'plain-button more', click: showMore},
          `Show more (${formatCount(this.shown)} of ${formatCount(rows.length)})`,
        ),
    ]);
    return this.element;
  }

  /**
   * @param {TableColumn} column
   * @param {() => void} redraw
   */
  heading(column, redraw) {
    const isSorted = column.heading === this.sortedBy;
    const sort = () => {
      this.isRising = isSorted ? !this.isRising : column.style !== undefined;
      this.sortedBy = column.heading;
      redraw();
      this.element.querySelector('th[aria-sort]')?.querySelector('button')?.focus();
    };
    const cell = h(
      'th',
      {class: column.style ?? '', title: column.help ?? ''},
      h('button', {click: sort}, column.heading),
    );
    if (isSorted) {
      cell.setAttribute('aria-sort', this.isRising ? 'ascending' : 'descending');
    }
    return cell;
  }
}
