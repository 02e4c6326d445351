#include "core/report/drawing/contour.h"

#include "core/report/drawing/svg.h"

/* The grid has a ring of nodes around it that are below any level, so every contour closes. */
typedef struct node {
    int64_t column, row;
} node;

/* Where a contour passes: from a node inside the region, one step in a direction, to one outside.
 */
typedef struct crossing {
    node inside;
    size_t direction;
} crossing;

enum { DIRECTIONS = 4 };

static node neighbour(node from, size_t direction) {
    static const node steps[DIRECTIONS] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const node step = steps[direction % DIRECTIONS];
    return (node){from.column + step.column, from.row + step.row};
}

static bool is_on_grid(const mv_surface *surface, node at) {
    return (size_t)at.column < surface->columns && (size_t)at.row < surface->rows;
}

static size_t index_of(const mv_surface *surface, node at) {
    return (size_t)at.row * surface->columns + (size_t)at.column;
}

static double value_at(const mv_surface *surface, node at) {
    return is_on_grid(surface, at) ? surface->values[index_of(surface, at)] : NAN;
}

/* Follows the contour through the square on the left of a crossing. */
static crossing next_crossing(const mv_surface *surface, double level, crossing from) {
    const size_t left = (from.direction + 1) % DIRECTIONS;
    const node beside = neighbour(from.inside, left), across = neighbour(beside, from.direction);
    if (!(value_at(surface, beside) >= level)) {
        return (crossing){from.inside, left};
    }
    if (!(value_at(surface, across) >= level)) {
        return (crossing){beside, from.direction};
    }
    return (crossing){across, (left + 2) % DIRECTIONS};
}

static void step_to(GString *path, char command, const mv_surface *surface, double level,
                    crossing at) {
    const node outside = neighbour(at.inside, at.direction);
    const double high = value_at(surface, at.inside);
    const double ratio = (high - level) / (high - value_at(surface, outside));
    const double share = isfinite(ratio) ? ratio : 0;
    const double column =
        (double)at.inside.column + share * (double)(outside.column - at.inside.column);
    const double row = (double)at.inside.row + share * (double)(outside.row - at.inside.row);
    const mv_xy first = surface->first, last = surface->last;
    mv_svg_step(path, command,
                first.x + (last.x - first.x) * column / (double)(surface->columns - 1),
                first.y + (last.y - first.y) * row / (double)(surface->rows - 1));
}

static void follow_loop(GString *path, const mv_surface *surface, double level, bool with_rim,
                        crossing at, bool *visited) {
    for (bool drawing = false, again = false; !again; at = next_crossing(surface, level, at)) {
        const bool shown = with_rim || is_on_grid(surface, neighbour(at.inside, at.direction));
        if (shown) {
            step_to(path, drawing ? 'L' : 'M', surface, level, at);
        }
        drawing = shown;
        bool *mark = &visited[index_of(surface, at.inside) * DIRECTIONS + at.direction];
        again = *mark;
        *mark = true;
    }
}

static void trace(GString *path, const mv_surface *surface, double level, bool with_rim) {
    const size_t count = surface->columns * surface->rows;
    g_autofree bool *visited = g_malloc0_n(count, DIRECTIONS * sizeof(bool));
    for (size_t i = 0; i < count; i++) {
        const node inside = {(int64_t)(i % surface->columns), (int64_t)(i / surface->columns)};
        for (size_t way = 0; way < DIRECTIONS && surface->values[i] >= level; way++) {
            if (!visited[i * DIRECTIONS + way] &&
                !(value_at(surface, neighbour(inside, way)) >= level)) {
                follow_loop(path, surface, level, with_rim, (crossing){inside, way}, visited);
            }
        }
    }
}

void mv_contour_region(GString *path, const mv_surface *surface, double level) {
    trace(path, surface, level, true);
}

void mv_contour_line(GString *path, const mv_surface *surface, double level) {
    trace(path, surface, level, false);
}
