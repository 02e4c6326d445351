#include "core/search/task/classes.h"

#include "common/formats/table/cell.h"
#include "common/system/text.h"

/* More whole numbers than this are more likely counts than classes. */
enum { MOST_NUMBERED_CLASSES = 20 };

typedef struct label {
    double value;     /* first, for bsearch */
    char *text, *key; /* a number has no key */
    uint32_t line;
    size_t class;
} label;

struct mv_labels {
    GArray *all;
    GHashTable *places; /* by text, from 1 */
};

static void label_clear(void *data) {
    g_free(((label *)data)->text);
    g_free(((label *)data)->key);
}

mv_labels *mv_labels_new(void) {
    mv_labels *labels = g_new(mv_labels, 1);
    *labels = (mv_labels){g_array_new(FALSE, FALSE, sizeof(label)),
                          g_hash_table_new(g_str_hash, g_str_equal)};
    g_array_set_clear_func(labels->all, label_clear);
    return labels;
}

void mv_labels_free(mv_labels *labels) {
    g_hash_table_unref(labels->places);
    g_array_unref(labels->all);
    g_free(labels);
}

mv_status mv_labels_add(mv_labels *labels, mv_place place, const char *text, double *value,
                        mv_error *error) {
    const bool word = isnan(*value), full = labels->all->len > MV_MOST_LABELS;
    const mv_real_text number = text || full ? (mv_real_text){""} : mv_format_real(*value);
    text = text ? text : number.text;
    size_t found = full ? 1 : GPOINTER_TO_SIZE(g_hash_table_lookup(labels->places, text));
    if (found == 0) {
        found = labels->all->len + 1;
        const label new = {word ? (double)found : *value, g_strdup(text),
                           word ? mv_cell_key(text) : NULL, place.line, 0};
        g_array_append_val(labels->all, new);
        g_hash_table_insert(labels->places, new.text, GSIZE_TO_POINTER(found));
    }
    *value = word ? (double)found : *value;
    const label *first = &g_array_index(labels->all, label, 0);
    if (word == (first->key != NULL)) {
        return MV_OK;
    }
    return mv_fail(
        error, MV_BAD_INPUT,
        "%s:%u: the target '%.40s' is not a number, though row %u has one in this column",
        place.file, word ? place.line : first->line, word ? text : first->text,
        word ? first->line : place.line);
}

static int by_value(const void *a, const void *b) {
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static int by_meaning(const void *a, const void *b) {
    const label *left = a, *right = b;
    return left->key ? strcmp(left->key, right->key) : by_value(a, b);
}

/* 1 for a word that people use for class 1, -1 for one they use for class 0, else 0. */
static int32_t leaning(const char *key) {
    static const char *const positive[] = {"yes",  "y",       "true",     "t",    "high", "hi",
                                           "h",    "on",      "positive", "pos",  "plus", "+",
                                           "one",  "present", "pass",     "good", "up",   "ja",
                                           "waar", "wahr",    "oui",      "vrai", NULL};
    static const char *const negative[] = {
        "no",     "n",      "false", "f",    "low",    "lo",   "l",   "off",  "negative",
        "neg",    "minus",  "-",     "zero", "absent", "fail", "bad", "down", "nee",
        "onwaar", "falsch", "nein",  "non",  "faux",   "none", NULL};
    return g_strv_contains(positive, key) - g_strv_contains(negative, key);
}

/* As "inactive" does "active". */
static bool negates(const char *key, const char *other_key) {
    static const char *const prefixes[] = {"not ", "not-", "non", "non ", "non-", "no ",
                                           "no-",  "un",   "in",  "dis",  NULL};
    if (!g_str_has_suffix(key, other_key)) {
        return false;
    }
    g_autofree char *prefix = g_strndup(key, strlen(key) - strlen(other_key));
    return g_strv_contains(prefixes, prefix);
}

static bool is_called(const label *class, const char *name) {
    g_autofree char *key = mv_cell_key(name);
    char *end;
    return class->key ? strcmp(class->key, key) == 0
                      : g_ascii_strtod(name, &end) == class->value && end > name && !*end;
}

/* Whether, of two classes, the one that sorts first is class 1. */
static mv_status choose_positive(const mv_value *section, const label *first, const label *last,
                                 bool *swap, mv_error *error) {
    const mv_value *chosen = mv_get(section, "positive");
    if (chosen) {
        *swap = is_called(first, chosen->text);
        return *swap || is_called(last, chosen->text)
                   ? MV_OK
                   : mv_fail_at(error, chosen, "%s: there is no class '%s', only '%s' and '%s'",
                                mv_get_text(section, "file"), chosen->text, first->text,
                                last->text);
    }
    if (first->key) {
        const int32_t lead = leaning(first->key) - leaning(last->key);
        *swap = lead ? lead > 0 : negates(last->key, first->key);
    }
    return MV_OK;
}

static bool are_classes(const mv_task_source *source, const label *all, size_t count,
                        bool currents) {
    const label *last = all + count - 1;
    bool whole = last->class < MOST_NUMBERED_CLASSES;
    for (size_t i = 0; i < count; i++) {
        whole = whole && all[i].value == floor(all[i].value);
    }
    if (all->key || source->wanted == MV_TARGETS_CLASSES) {
        return true;
    }
    if (source->wanted == MV_TARGETS_AS_FOUND) {
        return whole || last->class == 1;
    }
    /* One node's goals of gap and accuracy hold for these under any criterion. */
    return source->layout && !currents && last->class == 1 && last->value == 1 &&
           (all->value == 0 || all->value == -1);
}

static mv_status check_count(const mv_task_source *source, const mv_task *task, const label *all,
                             size_t count, mv_error *error) {
    const char *file = mv_get_text(source->section, "file"), *name = task->names[task->input_count];
    const size_t classes = all[count - 1].class + 1;
    if (source->layout && classes > 2) {
        const label *third = all;
        while (third->class < 2) {
            third++;
        }
        mv_error_set(error,
                     "%s:%u: '%.40s' is a third class in the column '%s', beside '%.40s' and "
                     "'%.40s', but one node separates two; more need the `network` key%s",
                     file, third->line, third->text, name, all->text, third[-1].text,
                     all->key ? "" : "; to fit them as currents, choose corr_fit or mse");
        g_strdelimit(error->message, "\n\t\x1b", ' ');
        return MV_BAD_INPUT;
    }
    if (count > MV_MOST_LABELS) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: the column '%s' holds more than the limit of %d classes", file, name,
                       MV_MOST_LABELS);
    }
    if (all->key && !source->layout && source->wanted == MV_TARGETS_VALUES) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: the column '%s' holds words, such as '%s', and no values to fit", file,
                       name, all->text);
    }
    return MV_OK;
}

mv_status mv_labels_classify(mv_labels *labels, const mv_task_source *source, bool currents,
                             mv_task *task, mv_error *error) {
    g_array_sort(labels->all, by_meaning);
    label *all = (label *)labels->all->data;
    const size_t count = labels->all->len;
    for (size_t i = 1; i < count; i++) {
        all[i].class = all[i - 1].class + (by_meaning(&all[i - 1], &all[i]) != 0);
        /* Such words lose what tells them apart. */
        if (all[i].class == all[i - 1].class && !g_utf8_validate(all[i].text, -1, NULL) &&
            g_ascii_strcasecmp(all[i].text, all[i - 1].text) != 0) {
            return mv_fail(error, MV_BAD_INPUT, "%s:%u: the class is not UTF-8; save the file so",
                           mv_get_text(source->section, "file"), all[i].line);
        }
    }
    const label *last = all + count - 1;
    if (last->class == 0) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: the column '%s' holds one class only, so there is nothing to separate",
                       mv_get_text(source->section, "file"), task->names[task->input_count]);
    }
    if (!are_classes(source, all, count, currents)) {
        return MV_OK;
    }
    MV_TRY(check_count(source, task, all, count, error));
    task->classes = last->class + 1;
    bool swap = false;
    if (task->classes == 2) {
        MV_TRY(choose_positive(source->section, all, last, &swap, error));
    }
    if (all->key || swap || task->classes > 2 || all->value != 0 || last->value != 1) {
        task->words = g_new0(char *, task->classes + 1);
    }
    for (size_t i = 0; i < count; i++) {
        all[i].class ^= swap;
        if (task->words && !task->words[all[i].class]) {
            task->words[all[i].class] = g_strdup(all[i].text);
        }
    }
    g_array_sort(labels->all, by_value);
    for (double *target = task->train.targets; target < task->train.targets + task->train.count;
         target++) {
        *target =
            (double)((const label *)bsearch(target, all, count, sizeof *all, by_value))->class;
    }
    return MV_OK;
}
