#include "report/svg/flame.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/units.h"
#include "base/utf8.h"
#include "io/file.h"
#include "report/appearance.h"
#include "report/assets.h"
#include "report/markup.h"
#include "report/privacy.h"
#include "report/render.h"
#include "report/svg/layout.h"

#include <float.h>
#include <math.h>

/* In pixels. */
enum { MARGIN = 12, WIDTH = 1176, ROW = 19, LINE = 18, LETTER = 7, HEAD = 46, FOOT = 36 };
enum { MAX_BOXES = 12000, MAX_LEVELS = 1000, LONGEST_NAME = 300 };

#define NARROWEST_BOX 0.1

typedef struct {
    int red;
    int green;
    int blue;
} colour;

/* The tints of html/page/base.css. */
static const colour family_colours[RF_FAMILY_COUNT] = {
    {142, 196, 232}, {246, 184, 96}, {219, 169, 203}, {128, 206, 178}};
static const char *const family_names[RF_FAMILY_COUNT] = {"program", "MPI", "threads and devices",
                                                          "system and I/O"};
static const colour white = {255, 255, 255};
static const colour grey = {228, 231, 235};
static const colour more = {238, 128, 62};
static const colour less = {80, 158, 220};

typedef struct {
    const rf_flame *flame;
    rf_flame_box *boxes;
    const rf_flame_box *whole;
    double min_width; /* a box must exceed this to be drawn */
    double largest_change;
    uint32_t deepest;
    size_t hidden;
    bool has_family[RF_FAMILY_COUNT];
    double top; /* of the boxes */
    rf_buffer out;
} drawing;

static colour mix(colour from, colour to, double share)
{
    return (colour){from.red + (int)lround(share * (to.red - from.red)),
                    from.green + (int)lround(share * (to.green - from.green)),
                    from.blue + (int)lround(share * (to.blue - from.blue))};
}

static double change_of(const rf_flame *flame, size_t node)
{
    return rf_flame_value(flame->values, node) - rf_flame_value(flame->before, node);
}

static const rf_region *region_of(const rf_flame *flame, size_t node)
{
    return &flame->regions->items[flame->tree->nodes[node].region];
}

static colour colour_of(const drawing *self, size_t node)
{
    const rf_region *region = region_of(self->flame, node);
    double change = change_of(self->flame, node);

    if (!self->flame->before) {
        uint64_t shade = rf_hash(region->name, strlen(region->name), 0) % 8;

        return mix(family_colours[rf_appearance_family_of(region)], white, (double)shade / 20);
    }
    return change == 0
               ? grey
               : mix(grey, change > 0 ? more : less, sqrt(fabs(change) / self->largest_change));
}

static bool is_drawn(const drawing *self, size_t node)
{
    return self->boxes[node].width > self->min_width && self->boxes[node].depth <= MAX_LEVELS;
}

static void choose_least_width(drawing *self)
{
    self->min_width = self->whole->width * NARROWEST_BOX / WIDTH;
    for (;;) {
        size_t drawn = 0;

        for (size_t node = 0; node < self->flame->tree->count; node++) {
            drawn += is_drawn(self, node);
        }
        if (drawn <= MAX_BOXES) {
            return;
        }
        self->min_width = fmax(1.5 * self->min_width, DBL_MIN);
    }
}

static void scan_nodes(drawing *self)
{
    const rf_flame *flame = self->flame;

    choose_least_width(self);
    /* Without a floor, the noise between two equal runs would get the strongest colours. */
    self->largest_change = self->whole->width / 100;
    for (size_t node = 0; node < flame->tree->count; node++) {
        if (is_drawn(self, node)) {
            self->deepest = RF_MAX(self->deepest, self->boxes[node].depth);
            self->largest_change = fmax(self->largest_change, fabs(change_of(flame, node)));
            self->has_family[rf_appearance_family_of(region_of(flame, node))] = true;
        } else {
            self->hidden += self->boxes[node].width > 0;
        }
    }
}

/* From 0 to 1, even where the whole is 0, next to it, or has overflowed. */
static double share_of(const drawing *self, double width)
{
    double share = width / self->whole->width;

    return share > 0 ? fmin(share, 1) : 0;
}

static void print_values(const drawing *self, const rf_flame_box *box, rf_buffer *out)
{
    const char *unit = self->flame->unit;

    if (!self->flame->before) {
        rf_render_quantity(box->value, unit, out);
        rf_buffer_print(out, ", %.2f%%", 100 * share_of(self, box->width));
        return;
    }
    rf_render_quantity(box->before, unit, out);
    rf_buffer_append_text(out, " before, ");
    rf_render_quantity(box->value, unit, out);
    rf_buffer_append_text(out, " after");
    if (box->before > 0) {
        rf_buffer_print(out, ", %+.1f%%", 100 * (box->value / box->before - 1));
    }
}

static void print_label(const char *label, double width, rf_buffer *out)
{
    size_t room = width > 4 * LETTER ? (size_t)(width / LETTER) - 1 : 0;
    rf_span text = rf_span_of(label);
    bool is_cut = rf_utf8_count(text) > room;

    if (room > 0) {
        char *start = rf_span_copy((rf_span){label, rf_utf8_offset(text, room - is_cut)});

        rf_markup_print_text(start, out);
        rf_buffer_append_text(out, is_cut ? "&#8230;" : "");
        free(start);
    }
}

static void draw_box(drawing *self, const rf_flame_box *box, const char *name, colour fill)
{
    double x = MARGIN + WIDTH * share_of(self, box->start);
    double width = box == self->whole ? WIDTH : WIDTH * share_of(self, box->width);
    double y = self->top + ROW * (self->flame->is_icicle ? box->depth : self->deepest - box->depth);
    rf_buffer *out = &self->out;
    rf_buffer label = {0};
    rf_buffer text = {0};
    rf_buffer public_name = {0};

    if (!self->flame->includes_private) {
        rf_privacy_print_text(name, &public_name);
        name = rf_buffer_text(&public_name);
    }
    rf_appearance_print_label(name, &label);
    rf_render_name(rf_buffer_text(&label), LONGEST_NAME, &text);
    rf_buffer_append_text(out, "<g data-label=\"");
    rf_markup_print_text(rf_buffer_text(&text), out);
    text.length = 0;
    rf_render_name(name, LONGEST_NAME, &text);
    rf_buffer_append_text(&text, " (");
    print_values(self, box, &text);
    rf_buffer_append_text(out, "\"><title>");
    rf_markup_print_text(rf_buffer_text(&text), out);
    rf_buffer_print(out,
                    ")</title><rect x=\"%.3f\" y=\"%.0f\" width=\"%.3f\" height=\"%d\" "
                    "fill=\"#%02x%02x%02x\"/><text x=\"%.1f\" y=\"%.0f\">",
                    x, y, width, ROW - 1, fill.red, fill.green, fill.blue, x + 4, y + 13);
    print_label(rf_buffer_text(&label), width, out);
    rf_buffer_append_text(out, "</text></g>\n");
    rf_buffer_release(&label);
    rf_buffer_release(&public_name);
    rf_buffer_release(&text);
}

static void draw_text(const char *style, double x, double y, const char *text, rf_buffer *out)
{
    rf_buffer_print(out, "<text class=\"%s\" x=\"%.0f\" y=\"%.0f\">", style, x, y);
    rf_markup_print_text(text, out);
    rf_buffer_append_text(out, "</text>\n");
}

/* Returns where the next key starts. */
static double draw_key(colour fill, const char *text, double x, double y, rf_buffer *out)
{
    rf_buffer_print(
        out, "<rect x=\"%.0f\" y=\"%.0f\" width=\"12\" height=\"12\" fill=\"#%02x%02x%02x\"/>", x,
        y - 10, fill.red, fill.green, fill.blue);
    draw_text("note", x + 17, y, text, out);
    return x + 32 + LETTER * (double)strlen(text);
}

static void draw_legend(drawing *self, double y)
{
    double x = MARGIN;

    if (self->flame->before) {
        x = draw_key(less, "own value fell", x, y, &self->out);
        x = draw_key(grey, "unchanged", x, y, &self->out);
        x = draw_key(more, "own value rose", x, y, &self->out);
    }
    for (size_t family = 0; !self->flame->before && family < RF_FAMILY_COUNT; family++) {
        if (self->has_family[family]) {
            x = draw_key(family_colours[family], family_names[family], x, y, &self->out);
        }
    }
    if (self->hidden > 0) {
        char *text = rf_text_format(
            "%s call path%s too narrow or deep to draw, counted in the callers",
            rf_units_label_count((double)self->hidden).text, rf_plural(self->hidden));

        draw_text("note", x, y, text, &self->out);
        free(text);
    }
}

/* Returns the height that it takes. */
static double draw_head(const rf_flame *flame, rf_buffer *out)
{
    double y = HEAD;
    rf_span line;

    draw_text("heading", MARGIN, HEAD - LINE - 2, flame->title, out);
    draw_text("note", MARGIN, y, flame->subtitle, out);
    for (rf_span rest = rf_span_of(flame->caveats ? flame->caveats : "");
         rf_span_next_line(&rest, &line);) {
        char *text = rf_span_copy(line);

        y += LINE;
        draw_text("caveat", MARGIN, y, text, out);
        free(text);
    }
    return y + MARGIN;
}

static void open_picture(double height, rf_buffer *out)
{
    rf_buffer_print(out,
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
                    "viewBox=\"0 0 %d %.0f\" font-family=\"Helvetica, Arial, sans-serif\" "
                    "font-size=\"12\">\n",
                    WIDTH + 2 * MARGIN, height, WIDTH + 2 * MARGIN, height);
    rf_buffer_append_text(out, "<style>text { fill: #16202b } .note { fill: #566270 }\n"
                               ".heading { font-size: 18px; font-weight: bold }\n"
                               ".caveat { fill: #8a4b00 } g { cursor: pointer }\n"
                               "g rect { stroke: white; stroke-width: 0.4 }</style>\n"
                               "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n");
}

bool rf_flame_write(const rf_flame *flame, const char *path, rf_error *error)
{
    drawing self = {flame, rf_flame_layout(flame)};
    rf_buffer head = {0};

    self.whole = &self.boxes[flame->tree->count];
    self.top = draw_head(flame, &head);
    scan_nodes(&self);
    double height = self.top + ROW * (self.deepest + 1.0) + FOOT;

    open_picture(height, &self.out);
    rf_buffer_append(&self.out, head.data, head.length);
    draw_box(&self, self.whole, "all", grey);
    for (size_t node = 0; node < flame->tree->count; node++) {
        if (is_drawn(&self, node)) {
            draw_box(&self, &self.boxes[node], region_of(flame, node)->name,
                     colour_of(&self, node));
        }
    }
    draw_legend(&self, height - MARGIN);
    rf_buffer_print(&self.out, "<script><![CDATA[\n%s]]></script>\n</svg>\n",
                    rf_asset_flame_script);
    bool ok = rf_file_save(path, self.out.data, self.out.length, error);

    rf_buffer_release(&head);
    rf_buffer_release(&self.out);
    free(self.boxes);
    return ok;
}
