#include "trainer/net/pass.h"

#include "trainer/kernels/product.h"

/* What is done to the pieces of a product that yields a node. */
struct finishing {
    const struct unit_kernels *kernels;
    struct units units;  /* all of the node */
    size_t first_column; /* of the product, in the node */
};

static const struct net *net_of(const struct pass *pass)
{
    return pass->outputs->net;
}

static const struct layer *layer_of(const struct pass *pass, size_t link)
{
    return &net_of(pass)->layers[net_layer_of(net_of(pass), link)];
}

static struct matrix node_of(const struct pass *pass, const struct trace *trace, size_t node)
{
    return trace_node(trace, node, pass->outputs->cases);
}

/* Linear units are never dropped, nor is a state that has further to go. */
static float keep_at(const struct pass *pass, size_t node)
{
    bool linear = layer_of(pass, node - 1)->activation == ACTIVATION_LINEAR;
    return linear || node < net_repeats(net_of(pass)) ? 1 : pass->keep;
}

/* Whether a node's outputs, changes and deltas are worth searching for zeros. */
static bool is_sparse(const struct pass *pass, size_t node)
{
    if (node == 0 && !net_of(pass)->shape.steps)
        return true;
    return layer_of(pass, node ? node - 1 : 0)->activation == ACTIVATION_RELU ||
           (node && keep_at(pass, node) < 1);
}

static struct finishing finishing_of(const struct pass *pass, size_t node, size_t first_column)
{
    size_t level = net_layer_of(net_of(pass), node - 1) + 1;
    struct units units = {.outputs = node_of(pass, pass->outputs, node),
                          .activation = layer_of(pass, node - 1)->activation,
                          .keep = keep_at(pass, node),
                          .keys = pass->outputs->keys,
                          .first = level * MOST_UNITS};
    return (struct finishing){pass->engine->kernels->units, units, first_column};
}

static struct units units_in(const struct finishing *finishing, const struct piece *piece)
{
    struct units units = finishing->units;
    size_t column = finishing->first_column + piece->panel.first;
    units.outputs = matrix_from(units.outputs, piece->first_row, column);
    units.rows = piece->rows;
    units.width = piece->panel.width;
    units.keys += piece->first_row;
    units.first += column;
    return units;
}

static void activate(void *context, const struct piece *piece)
{
    const struct finishing *finishing = context;
    struct units units = units_in(finishing, piece);
    finishing->kernels->activate(&units);
}

static void differentiate(void *context, const struct piece *piece)
{
    const struct finishing *finishing = context;
    struct units units = units_in(finishing, piece);
    finishing->kernels->differentiate(&units, piece->values);
}

/* A link's product between a node of `inputs` and the next of `units`. Only outputs have a lead. */
static struct product product_of(const struct pass *pass, enum product_kind kind, size_t link,
                                 const struct trace *inputs, const float *weights,
                                 const struct trace *units)
{
    const struct layer *layer = layer_of(pass, link);
    size_t lead = inputs == pass->outputs ? layer->lead : 0;
    return (struct product){
        .kind = kind,
        .cases = pass->outputs->cases,
        .inputs = matrix_from(node_of(pass, inputs, link), 0, -(ptrdiff_t)lead),
        .units = matrix_from(node_of(pass, units, link + 1), 0, layer->own.first),
        .weights = weights ? (float *)weights + layer->offset : nullptr,
        .rows = layer->rows,
        .columns = layer->own.count,
        .first_row = layer->lead - lead,
        .sparse = is_sparse(pass, kind == PRODUCT_BACKWARD ? link + 1 : link),
    };
}

/* Runs the last product that goes into a node of `trace`, and completes that node. */
static void yield_node(const struct pass *pass, const struct trace *trace, size_t node,
                       struct product *product, void (*finish)(void *, const struct piece *))
{
    const struct layer *layer = layer_of(pass, node - 1);
    const struct peers *peers = net_of(pass)->peers;
    bool forward = product->kind == PRODUCT_FORWARD;
    struct finishing finishing = finishing_of(pass, node, forward ? layer->own.first : 0);
    product->finish = layer->activation == ACTIVATION_LINEAR ? nullptr : finish;
    product->context = &finishing;
    multiply(pass->engine, product);
    if (peers)
        (forward ? peers->gather : peers->sum)(peers, node_of(pass, trace, node), product->cases,
                                               layer->units);
}

void pass_forward(const struct pass *pass, size_t first, size_t last)
{
    for (size_t link = first; link < last; link++) {
        struct product product =
            product_of(pass, PRODUCT_FORWARD, link, pass->outputs, pass->weights, pass->outputs);
        yield_node(pass, pass->outputs, link + 1, &product, activate);
    }
}

void pass_change(const struct pass *pass, const float *direction)
{
    for (size_t link = 0; link < net_links(net_of(pass)); link++) {
        struct product product =
            product_of(pass, PRODUCT_FORWARD, link, pass->outputs, direction, pass->changes);
        if (link > 0) {
            multiply(pass->engine, &product);
            product = product_of(pass, PRODUCT_FORWARD, link, pass->changes, pass->weights,
                                 pass->changes);
            product.accumulate = true;
        }
        yield_node(pass, pass->changes, link + 1, &product, differentiate);
    }
}

static void propagate_deltas(const struct pass *pass, size_t link, float structural)
{
    struct product product =
        product_of(pass, PRODUCT_BACKWARD, link, pass->deltas, pass->weights, pass->deltas);
    yield_node(pass, pass->deltas, link, &product, differentiate);
    if (structural) {
        struct matrix deltas = product.inputs, changes = node_of(pass, pass->changes, link);
        struct operands sum = {deltas.values, deltas.values, changes.values, 1, structural};
        pass->engine->kernels->vectors->combine(&sum, 0, product.cases * deltas.stride);
    }
}

struct delivery {
    const struct update *update;
    const struct layer *layer;
};

static void deliver(void *context, const struct piece *piece)
{
    const struct delivery *delivery = context;
    size_t offset = panel_offset(piece->panel, delivery->layer->rows, piece->first_row);
    delivery->update->apply(delivery->update->context, delivery->layer->offset + offset,
                            piece->rows * piece->panel.width, piece->values.values);
}

/* Squares a matrix of one trace into the same place of the changes. */
static struct matrix squared(const struct pass *pass, const struct trace *trace,
                             struct matrix values, size_t rows, size_t width)
{
    struct matrix squares = {pass->changes->memory + (values.values - trace->memory),
                             values.stride};
    for (size_t row = 0; row < rows; row++) {
        const float *from = matrix_row(values, row);
        struct operands square = {matrix_row(squares, row), from, from, 1, 0};
        pass->engine->kernels->vectors->multiply(&square, 0, width);
    }
    return squares;
}

static void send_gradient(const struct pass *pass, size_t link, const struct destination *to)
{
    struct delivery delivery = {to->update, layer_of(pass, link)};
    struct product product =
        product_of(pass, PRODUCT_OUTER, link, pass->outputs, to->gradient, pass->deltas);
    product.cases *= link ? 1 : net_repeats(net_of(pass));
    product.accumulate = to->accumulate;
    product.finish = to->update ? deliver : nullptr;
    product.context = &delivery;
    for (size_t i = 0; to->update && i < MOST_TOUCHED && to->update->touched[i]; i++)
        product.touched[i] = to->update->touched[i] + delivery.layer->offset;
    multiply(pass->engine, &product);
    if (!to->squares)
        return;

    /* One case's gradient is an outer product, and so is its square. */
    product.weights = to->squares + delivery.layer->offset;
    product.inputs = squared(pass, pass->outputs, product.inputs, product.cases, product.rows);
    product.units =
        squared(pass, pass->deltas, product.units, product.cases, padded(product.columns));
    multiply(pass->engine, &product);
}

/* A layer's weights are read for the last time before its gradient is sent, which may move them. */
void pass_backward(const struct pass *pass, const struct destination *destination)
{
    const struct net *net = net_of(pass);
    for (size_t link = net_links(net); link-- > net->shape.frozen;) {
        if (link > net->shape.frozen)
            propagate_deltas(pass, link, destination->structural);
        if (link == 0 || link >= net_repeats(net))
            send_gradient(pass, link, destination);
    }
}

static void thin_cases(void *context, size_t first, size_t count)
{
    const struct finishing *finishing = context;
    activate(
        context,
        &(struct piece){.first_row = first, .rows = count, .panel.width = finishing->units.width});
}

void pass_thin(const struct pass *pass, size_t level, size_t width, float keep)
{
    struct units units = {.outputs = pass->outputs->levels[level],
                          .width = padded(width),
                          .activation = ACTIVATION_LINEAR,
                          .keep = keep,
                          .keys = pass->outputs->keys};
    struct finishing finishing = {pass->engine->kernels->units, units, 0};
    engine_divide(pass->engine, pass->outputs->cases, width, thin_cases, &finishing);
}
