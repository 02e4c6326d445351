#include "core/runtime/config/check.h"

#include "common/system/file.h"
#include "common/system/option_limits.h"
#include "common/system/text.h"
#include "core/runtime/config/yaml.h"
#include <math.h>

typedef struct scalar_check {
    mv_tree *tree;
    const mv_option *option;
    const char *path;
    const mv_value *given;
    mv_error *error;
} scalar_check;

static mv_status expected(const scalar_check *it, const char *what) {
    if (!it->given->text || it->given->type == MV_NULL) {
        static const char *const shapes[] = {
            [MV_NULL] = "empty", [MV_LIST] = "a list", [MV_MAP] = "a mapping"};
        return mv_fail_at(it->error, it->given, "%s must be %s, not %s", it->path, what,
                          shapes[it->given->type]);
    }
    const char *hint = !strchr(it->given->text, ',') ? ""
                       : it->option->list_depth > 0
                           ? "; write a list as [a, b], and decimals with a point"
                       : it->option->type == MV_OPTION_REAL ? "; write a decimal point, not a comma"
                                                            : "";
    return mv_fail_at(it->error, it->given, "%s must be %s, not '%.200s'%s", it->path, what,
                      it->given->text, hint);
}

/* A number in quotes is still a number. */
static const mv_value *unquoted(const scalar_check *it) {
    return it->given->type == MV_TEXT ? mv_tree_plain(it->tree, it->given->text) : it->given;
}

static mv_status check_limits(const scalar_check *it, double value) {
    const mv_option *option = it->option;
    const bool has_min = mv_option_has_min(option), has_max = mv_option_has_max(option);
    const bool high_enough = option->above_min ? value > option->min : value >= option->min;
    if ((!has_min || high_enough) && (!has_max || value <= option->max)) {
        return MV_OK;
    }
    g_autoptr(GString) limits = g_string_new(NULL);
    if (has_min) {
        g_string_printf(limits, "%s %s", option->above_min ? "above" : "at least",
                        mv_format_real(option->min).text);
    }
    if (has_max) {
        g_string_append_printf(limits, "%sat most %s", has_min ? " and " : "",
                               mv_format_real(option->max).text);
    }
    if (option->unit) {
        g_string_append_printf(limits, " (%s)", option->unit);
    }
    return expected(it, limits->str);
}

static mv_status check_bool(const scalar_check *it, mv_value **checked) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; it->given->text && i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(it->given->text, words[i]) == 0) {
            *checked = mv_tree_bool(it->tree, i % 2);
            return MV_OK;
        }
    }
    return expected(it, "true or false");
}

static mv_status check_int(const scalar_check *it, mv_value **checked) {
    const mv_value *number = unquoted(it);
    const bool whole = number->type == MV_REAL && number->real == floor(number->real);
    if (number->type != MV_INT && !whole) {
        return expected(it, "a whole number");
    }
    MV_TRY(check_limits(it, number->real));
    if (whole && fabs(number->real) >= 0x1p63) {
        return expected(it, "a whole number that fits in 64 bits");
    }
    *checked = mv_tree_int(it->tree, whole ? (int64_t)number->real : number->integer);
    return MV_OK;
}

static mv_status check_real(const scalar_check *it, mv_value **checked) {
    const mv_value *number = unquoted(it);
    if ((number->type != MV_INT && number->type != MV_REAL) || !isfinite(number->real)) {
        return expected(it, "a finite number");
    }
    *checked = mv_tree_real(it->tree, number->real);
    return check_limits(it, number->real);
}

static mv_status check_seed(const scalar_check *it, mv_value **checked) {
    const mv_value *number = unquoted(it);
    const bool hexadecimal = number->text && g_ascii_strncasecmp(number->text, "0x", 2) == 0;
    const char *digits = hexadecimal ? number->text + 2 : number->text;
    guint64 bits;
    if (number->type == MV_INT) {
        *checked = mv_tree_int(it->tree, number->integer);
    } else if (digits && g_ascii_string_to_unsigned(digits, hexadecimal ? 16 : 10, 0, UINT64_MAX,
                                                    &bits, NULL)) {
        g_autofree char *decimal = g_strdup_printf("%" G_GUINT64_FORMAT, bits);
        *checked = mv_tree_int(it->tree, (int64_t)bits);
        (*checked)->text = mv_tree_string(it->tree, decimal);
    } else {
        return expected(it, "a whole number that fits in 64 bits");
    }
    return MV_OK;
}

static mv_status check_choice(const scalar_check *it, mv_value **checked) {
    g_auto(GStrv) choices = g_strsplit(it->option->choices, "|", -1);
    for (char **choice = choices; *choice; choice++) {
        if (g_ascii_strcasecmp(*choice, it->given->text) == 0) {
            *checked = mv_tree_text(it->tree, *choice);
            return MV_OK;
        }
    }
    g_autofree char *hint = mv_suggest(it->given->text, (const char *const *)choices);
    return mv_fail_at(it->error, it->given, "unknown value '%.200s' for %s%s", it->given->text,
                      it->path, hint);
}

static mv_status check_path(const scalar_check *it, mv_value **checked) {
    if (it->option->choices && g_ascii_strcasecmp(it->option->choices, it->given->text) == 0) {
        return check_choice(it, checked);
    }
    g_autofree char *path = mv_yaml_path(it->given->place, it->given->text);
    g_autofree char *absolute = mv_file_absolute(path);
    if (!*it->given->text || !g_utf8_validate(absolute, -1, NULL)) {
        return expected(it, "a path, in UTF-8");
    }
    *checked = mv_tree_text(it->tree, absolute);
    if (it->option->type == MV_OPTION_FILE) {
        mv_tree_mark(*checked, MV_MARK_FILE);
    }
    return MV_OK;
}

static mv_status check_range(const scalar_check *it, mv_value **checked) {
    if (it->given->type != MV_LIST || it->given->count != 2) {
        return mv_fail_at(it->error, it->given, "%s must be a range of two numbers, [low, high]",
                          it->path);
    }
    mv_value *ends[2];
    for (size_t i = 0; i < 2; i++) {
        scalar_check end = *it;
        end.given = it->given->items[i];
        MV_TRY(check_real(&end, &ends[i]));
    }
    const double width = ends[1]->real - ends[0]->real;
    if (width < 0 || isinf(width) || (width == 0 && !it->option->choices)) {
        return mv_fail_at(it->error, it->given, "%s: the range [%s, %s] is %s", it->path,
                          ends[0]->text, ends[1]->text,
                          width < 0    ? "reversed; the low end comes first"
                          : width == 0 ? "empty"
                                       : "too wide");
    }
    *checked = mv_tree_range(it->tree, ends[0]->real, ends[1]->real);
    return MV_OK;
}

mv_status mv_check_scalar(mv_checker *checker, const mv_option *option, const char *path,
                          const mv_value *given, mv_value **checked) {
    const scalar_check it = {checker->tree, option, path, given, checker->error};
    switch (option->type) {
    case MV_OPTION_BOOL:
        return check_bool(&it, checked);
    case MV_OPTION_INT:
        return option->choices && unquoted(&it)->type == MV_TEXT && g_ascii_isalpha(*given->text)
                   ? check_choice(&it, checked)
                   : check_int(&it, checked);
    case MV_OPTION_REAL:
        return check_real(&it, checked);
    case MV_OPTION_SEED:
        return check_seed(&it, checked);
    case MV_OPTION_RANGE:
        return check_range(&it, checked);
    default:
        break;
    }
    if (!given->text || given->type == MV_NULL) {
        return expected(&it, "text");
    }
    if (option->type == MV_OPTION_TEXT) {
        *checked = mv_tree_text(it.tree, given->text);
        return MV_OK;
    }
    return option->type == MV_OPTION_CHOICE ? check_choice(&it, checked) : check_path(&it, checked);
}
