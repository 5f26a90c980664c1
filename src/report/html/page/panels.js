// Any table that a command adds to a page, below a line chart if it names the columns for one.

// As rf_panel_axes in panel.h.
const LOGARITHMIC_AXES = 1;
const LABEL = 'name#label';
const UPLOT_LINEAR = 1;
const UPLOT_LOGARITHMIC = 3;

/** @param {string} name of a column */
function headingOf(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');
}

/**
 * @param {DataColumn} column
 * @returns {TableColumn}
 */
function panelColumn({name, type, unit}) {
  if (name === LABEL) {
    return {
      ...textColumn('Name', LABEL, 'text name'),
      cell: (row) => h('span', {title: row.name}, row[LABEL]),
    };
  }
  if (type === 'text') {
    return textColumn(headingOf(name), name);
  }
  if (type === 'integer' && !unit) {
    return numberColumn(headingOf(name), name);
  }
  const column = quantityColumn(headingOf(name), name, unit);
  return /change|difference/.test(name)
    ? {...column, cell: (row) => formatChange(row[name], unit)}
    : column;
}

/**
 * The places along x. Texts keep the order of the rows, one place for each row of a line.
 * @param {DataColumn} x
 * @param {boolean} hasSeries
 */
function chartPlaces(x, hasSeries) {
  if (x.type !== 'text') {
    const places = [...new Set(x.values)].filter((value) => value !== null).sort((a, b) => a - b);
    const name = (/** @type {number} */ place) => formatQuantity(place, x.unit);
    return {places, ofRow: x.values.map((value) => places.indexOf(value)), name};
  }
  const names = hasSeries ? [...new Set(x.values)] : x.values;
  return {
    places: range(names.length),
    ofRow: x.values.map((value, row) => (hasSeries ? names.indexOf(value) : row)),
    name: (/** @type {number} */ place) => String(names[place] ?? ''),
  };
}

/**
 * @param {Row} panel
 * @param {{places: number[], ofRow: number[]}} along
 */
function chartLines(panel, {places, ofRow}) {
  const rows = rowsOf(panel.key);
  const nameOf = (/** @type {Row} */ row) => (panel.series ? String(row[panel.series]) : '');
  const names = [...new Set(rows.map(nameOf))].slice(0, LINE_COLORS.length);
  return names.flatMap((name, index) =>
    [panel.y, panel.reference].filter(Boolean).map((key) => {
      /** @type {(number | null)[]} */
      const values = places.map(() => null);
      rows.forEach((row, at) => {
        if (nameOf(row) === name && (row[key] > 0 || panel.axes !== LOGARITHMIC_AXES)) {
          values[ofRow[at]] = row[key];
        }
      });
      const isReference = key !== panel.y;
      const short = panel.series === 'name' ? rows.find((row) => row.name === name)?.[LABEL] : name;
      const label = [short, (isReference || !name) && key.replaceAll('_', ' ')]
        .filter(Boolean)
        .join(', ');
      return {label, values, isReference, color: LINE_COLORS[index]};
    }),
  );
}

/**
 * @param {boolean} isLogarithmic
 * @param {number[]} places along x
 * @returns {uPlot.Scales}
 */
function chartScales(isLogarithmic, places) {
  const isPositive = places[0] > 0;
  /** @type {uPlot.Range.MinMax} */
  const aroundOnePlace = isPositive
    ? [places[0] / 2, 2 * places[0]]
    : [places[0] - 1, places[0] + 1];
  return {
    x: {
      time: false,
      distr: isLogarithmic && isPositive ? UPLOT_LOGARITHMIC : UPLOT_LINEAR,
      range: (_, min, max) => (places.length > 1 ? [min, max] : aroundOnePlace),
    },
    y: isLogarithmic
      ? {
          distr: UPLOT_LOGARITHMIC,
          range: (_, min, max) => (min > 0 ? [min / 1.5, 1.5 * max] : [1, 10]),
        }
      : {range: (_, min, max) => [Math.min(0, min), 1.08 * Math.max(0, max) || 1]},
  };
}

/**
 * Powers of ten; over a short range, also their doubles and fivefolds.
 * @param {uPlot} _plot
 * @param {number} _axis
 * @param {number} min
 * @param {number} max
 */
function logarithmicTicks(_plot, _axis, min, max) {
  const first = Math.floor(Math.log10(min));
  const decades = Math.ceil(Math.log10(max)) - first;
  return range(decades + 1)
    .flatMap((decade) =>
      (decades > 4 ? [1] : [1, 2, 5]).map((digit) => digit * 10 ** (first + decade)),
    )
    .filter((tick) => tick >= min && tick <= max);
}

/**
 * @param {Row} panel
 * @param {DataColumn} x
 * @param {DataColumn} y
 */
function lineChart(panel, x, y) {
  const along = chartPlaces(x, panel.series !== '');
  const lines = chartLines(panel, along);
  const isLogarithmic = panel.axes === LOGARITHMIC_AXES;
  const stride = Math.ceil(along.places.length / (innerWidth > 700 ? 10 : 4));
  const plot = chart(
    {
      series: [
        {},
        ...lines.map(({color, isReference}) => ({
          stroke: color,
          width: isReference ? 1 : 2,
          dash: isReference ? [5, 4] : [],
          spanGaps: true,
          points: {show: !isReference && along.places.length < 100, size: 7, fill: color},
        })),
      ],
      scales: chartScales(isLogarithmic, along.places),
      padding: [12, 36, 0, 0],
      axes: [
        {
          ...chartAxis(x.name.replaceAll('_', ' '), (place) => along.name(place).slice(0, 12)),
          splits: () => along.places.filter((_, at) => at % stride === 0),
          filter: (_, ticks) => ticks,
          size: 34,
        },
        {
          ...chartAxis(y.name.replaceAll('_', ' '), (value) => formatQuantity(value, y.unit)),
          size: 72,
          ...(isLogarithmic ? {splits: logarithmicTicks, filter: (_, ticks) => ticks} : {}),
        },
      ],
    },
    [along.places, ...lines.map((line) => line.values)],
    (at) => [
      `${headingOf(x.name)} ${along.name(along.places[at])}`,
      ...lines.map(
        ({label, values}) =>
          values[at] !== null && `${formatQuantity(values[at], y.unit)}: ${label}`,
      ),
    ],
  );
  const keys = lines
    .filter((line) => !line.isReference)
    .map(({label, color}) => h('span', {class: 'clip', title: label}, swatch(color), label));
  return [
    plot,
    h(
      'div',
      {class: 'legend chart-legend'},
      keys,
      panel.reference && h('span', {}, `dashed: ${panel.reference.replaceAll('_', ' ')}`),
    ),
  ];
}

function addPanels() {
  for (const panel of rowsOf('panels')) {
    const columns = columnsOf(panel.key);
    const rows = rowsOf(panel.key);
    const [x, y] = [panel.x, panel.y].map((name) => columns.find((column) => column.name === name));
    const labels = columns.filter(({name}) => name === LABEL);
    const others = columns.filter(
      ({name}) => labels.length === 0 || (name !== LABEL && name !== 'name'),
    );
    const shown = [...labels, ...others].map(panelColumn);
    const table = columns.some(({name}) => name === 'verdict')
      ? verdictTable(shown, rows)
      : new SortableTable().show(shown, rows);
    addSection(
      panel.key,
      panel.heading,
      panel.description,
      x && y && rows.length > 0 && lineChart(panel, x, y),
      panel.series ? h('details', {}, h('summary', {}, 'The values'), table) : table,
    );
  }
}
