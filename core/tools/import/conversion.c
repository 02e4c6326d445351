#include "core/tools/import/conversion.h"

#include <math.h>

/* Why a key is ignored, by its own name or that of the section that it is in. */
static const char *const REASONS[][2] = {
    {"accuracy", "matevo finds the best threshold exactly, and trains no perceptron"},
    {"results_dir", "choose the folder with --out"},
    {"results_base_dir", "choose the folder with --out"},
    {"save_directory", "choose the folder with --out"},
    {"worker_no", "it tunes PyTorch's data loader"},
    {"pin_memory", "it tunes PyTorch's data loader"},
    {"threshold_parameter", "a labelling is solved when its gap reaches task.gap"},
    {"gene_range", "narrow device.ranges instead, which has a range for every electrode"},
    {"generange", "narrow device.ranges instead, which has a range for every electrode"},
    {"real_time_rack", "run matevo on the computer that has the instruments"},
    {"max_ramping_time_seconds", "device.max_step and device.max_slew limit the ramps"},
    {"trigger_source", "NI's driver is asked for the start trigger"},
    {"steps", "every reading is used"},
    {"factor", "brainspy-smg no longer reads it; sample.wave.period sets the waves' pace"},
};

bool mv_conversion_is_none(const mv_value *value) {
    return value->type == MV_NULL || (value->type == MV_TEXT && g_str_equal(value->text, "None"));
}

static bool is_number(const mv_value *value) {
    return (value->type == MV_INT || value->type == MV_REAL) && isfinite(value->real);
}

static bool holds_numbers(const mv_value *value) {
    bool numeric = value->type == MV_LIST ? value->count > 0 : is_number(value);
    for (size_t i = 0; numeric && i < value->count; i++) {
        numeric = holds_numbers(value->items[i]);
    }
    return numeric;
}

const mv_value *mv_conversion_take(mv_conversion *conversion, const mv_value *map, const char *key,
                                   mv_expected expected) {
    const mv_value *entry = mv_tree_entry(map, key);
    if (!entry || mv_conversion_is_none(entry)) {
        return NULL;
    }
    const struct {
        bool holds;
        const char *name;
    } kinds[] = {[MV_EXPECT_NUMBER] = {is_number(entry), "a number"},
                 [MV_EXPECT_NUMBERS] = {holds_numbers(entry), "a number or a list of numbers"},
                 [MV_EXPECT_TEXT] = {entry->text != NULL, "a word"},
                 [MV_EXPECT_BOOL] = {entry->type == MV_BOOL, "True or False"},
                 [MV_EXPECT_MAP] = {entry->type == MV_MAP, "a mapping"}};
    if (!kinds[expected].holds) {
        mv_conversion_refuse(conversion, entry, "%s must be %s", key, kinds[expected].name);
        return NULL;
    }
    if (expected != MV_EXPECT_MAP && !g_hash_table_contains(conversion->remarks, entry)) {
        mv_conversion_remark(conversion, entry, "%s", "");
    }
    return entry;
}

void mv_conversion_put(mv_conversion *conversion, const char *dotted, const mv_value *value) {
    g_auto(GStrv) keys = g_strsplit(dotted, ".", -1);
    mv_value *map = conversion->made;
    for (char **key = keys; value && *key; key++) {
        mv_value *inner = key[1] ? (mv_value *)mv_get(map, *key) : NULL;
        map = inner ? inner
                    : mv_tree_put(conversion->tree, map, *key,
                                  key[1] ? mv_tree_value(conversion->tree, MV_MAP) : value);
    }
}

void mv_conversion_put_text(mv_conversion *conversion, const char *dotted, const char *text) {
    mv_conversion_put(conversion, dotted, mv_tree_text(conversion->tree, text));
}

const mv_value *mv_conversion_move(mv_conversion *conversion, const mv_value *map, const char *key,
                                   mv_expected expected, const char *dotted) {
    const mv_value *entry = mv_conversion_take(conversion, map, key, expected);
    mv_conversion_put(conversion, dotted, entry);
    return entry;
}

void mv_conversion_remark(mv_conversion *conversion, const mv_value *entry, const char *format,
                          ...) {
    va_list arguments;
    va_start(arguments, format);
    if (entry) {
        g_hash_table_insert(conversion->remarks, (void *)entry,
                            g_strdup_vprintf(format, arguments));
    }
    va_end(arguments);
}

void mv_conversion_refuse(mv_conversion *conversion, const mv_value *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (conversion->status == MV_OK) {
        conversion->status = mv_fail_at(conversion->error, at, "%s", text);
    }
}

/* A note becomes a comment, so nothing in it may end the line. */
void mv_conversion_note(mv_conversion *conversion, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        const bool shown = g_unichar_isprint(letter) && !g_unichar_isspace(letter);
        g_string_append_unichar(conversion->notes, shown ? letter : ' ');
    }
    g_string_append_c(conversion->notes, '\n');
}

static const char *reason_for(const char *key, const char *otherwise) {
    for (size_t i = 0; i < G_N_ELEMENTS(REASONS); i++) {
        if (g_str_equal(key, REASONS[i][0])) {
            return REASONS[i][1];
        }
    }
    return otherwise;
}

static void list_entries(mv_conversion *conversion, const mv_value *map, const char *prefix,
                         const char *section_reason) {
    for (size_t i = 0; i < map->count; i++) {
        const mv_value *entry = map->items[i];
        const char *remark = g_hash_table_lookup(conversion->remarks, entry);
        const char *reason = reason_for(entry->key, section_reason);
        if (remark && *remark) {
            mv_conversion_note(conversion, "%s%s: %s", prefix, entry->key, remark);
        } else if (!remark && entry->type == MV_MAP && entry->count > 0) {
            g_autofree char *inner = g_strconcat(prefix, entry->key, ".", NULL);
            list_entries(conversion, entry, inner, reason);
        } else if (!remark) {
            reason = !reason && mv_conversion_is_none(entry) ? "it has no value" : reason;
            mv_conversion_note(conversion, "%s%s: ignored%s%s", prefix, entry->key,
                               reason ? "; " : "", reason ? reason : "");
        }
    }
}

void mv_conversion_close(mv_conversion *conversion, const mv_value *old) {
    list_entries(conversion, old, "", NULL);
}
