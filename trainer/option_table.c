#include "trainer/option_table.h"

#include "core/memory.h"
#include "trainer/options.h"

#define AT(type, field) .kind = OPTION_##type, .offset = offsetof(struct options, field)
#define FROM(least, most) .low = (least), .high = (most)
#define POSITIVE FROM(0, 1e9), .above = true
#define SHARE FROM(0, 1), .below = true
#define ONLY(method) .methods = 1 << METHOD_##method
#define DESCENT .methods = (1 << METHOD_SGD | 1 << METHOD_ADAGRAD | 1 << METHOD_ADAM)
#define DOWNPOUR .strategies = (1 << STRATEGY_DOWNPOUR)
#define WITH_SERVERS .strategies = (1 << STRATEGY_DOWNPOUR | 1 << STRATEGY_SANDBLASTER)
#define DISTRIBUTED .strategies = ~(1u << STRATEGY_NONE)

// clang-format off
const struct option option_table[] = {
    {"data", "SOURCE", "a file, an IDX folder, fashion-mnist, spirals, curves or addition",
     AT(TEXT, data.source), .predicts = true, .topic = "Data"},
    {"target", "COLUMN", "a column's name or number, or a file of labels", AT(TEXT, data.target)},
    {"ignore", "A,B,...", "columns to leave out", AT(TEXT, data.ignore)},
    {"task", "auto|classify|regress|autoencode", "what to learn (auto)", AT(CHOICE, data.task)},
    {"validation", "SIZE", "rows held out: a share, a number or a file", AT(TEXT, data.validation)},
    {"test", "[FILE]", "also report test_error, on the set's test part or on FILE",
     AT(OPTIONAL_FILE, test), .transient = true, .predicts = true},

    {"net", "mlp|rnn", "rnn makes the first hidden layer recurrent (rnn for sequences, else mlp)",
     AT(CHOICE, net), .topic = "Network"},
    {"hidden", "A,B,...", "units in each hidden layer; for an autoencoder, up to its code",
     AT(UNIT_LIST, hidden), FROM(1, 1e6)},
    {"layers", "N", "hidden layers of equal size (2; rnn 1)",
     AT(COUNT, layers), FROM(0, MOST_HIDDEN_LAYERS)},
    {"units", "N", "units in each of them (256; rnn 100)", AT(COUNT, units), FROM(1, 1e6)},
    {"activation", "relu|tanh|sigmoid", "of hidden units (relu; rnn tanh)", AT(CHOICE, activation)},
    {"init", "normal|uniform|sparse", "distribution of the first weights (normal)",
     AT(CHOICE, initialization.law)},
    {"init-scale", "X", "a factor on the spread that suits each layer (1)",
     AT(REAL, initialization.scale), POSITIVE},
    {"pretrain", "[EPOCHS]", "first train each hidden layer as a denoising autoencoder (alone: 3)",
     AT(OPTIONAL_COUNT, pretrain), FROM(0, 1e9), .alone = 3},

    {"optimizer", "sgd|adagrad|adam|hf|lbfgs", "hf is Hessian-free (sgd)",
     AT(CHOICE, optimizer.method), .topic = "Optimizer"},
    {"epochs", "N", "passes over the training rows (10)", AT(COUNT, optimizer.epochs), FROM(1, 1e9)},
    {"learning-rate", "X", "at the start of the schedule (by optimizer, task and batch size)",
     AT(REAL, optimizer.learning_rate), POSITIVE, DESCENT},
    {"schedule", "constant|cosine|linear|exponential|step|inverse",
     "how steps shrink over the epochs (cosine)",
     AT(CHOICE, optimizer.schedule), .methods = ~(1u << METHOD_LBFGS)},
    {"batch-size", "N", "rows in a step (128; fewer for small data)",
     AT(COUNT, optimizer.batch_size), FROM(1, 1e9), DESCENT},
    {"momentum", "X", "for adam, the decay of the mean gradient (0.9)",
     AT(REAL, optimizer.momentum), SHARE, .methods = 1 << METHOD_SGD | 1 << METHOD_ADAM},
    {"nesterov", "", "use Nesterov's momentum", AT(FLAG, optimizer.nesterov), ONLY(SGD)},
    {"momentum-warmup", "STEPS", "raise momentum through 1/2, 3/4, 5/6, ... every so many steps",
     AT(COUNT, optimizer.momentum_warmup), FROM(0, 1e9), ONLY(SGD)},
    {"clip", "X", "greatest length of a gradient; 0 for any (by net and task)",
     AT(REAL, optimizer.clip), FROM(0, 1e9), DESCENT},
    {"curvature", "gauss-newton|finite-difference", "how hf multiplies by it (gauss-newton)",
     AT(CHOICE, optimizer.curvature), ONLY(HF)},
    {"damping", "X", "hf's first lambda, which then adapts",
     AT(REAL, optimizer.damping), POSITIVE, ONLY(HF)},
    {"structural-damping", "X", "times lambda, the charge for moving hidden units (0; rnn 0.03)",
     AT(REAL, optimizer.structural_damping), FROM(0, 1e9), ONLY(HF)},
    {"gradient-batch", "N", "rows in an update of hf",
     AT(COUNT, optimizer.gradient_batch), FROM(1, 1e9), ONLY(HF)},
    {"curvature-batch", "N", "those of them that give the curvature",
     AT(COUNT, optimizer.curvature_batch), FROM(1, 1e9), ONLY(HF)},
    {"cg-steps", "N", "most conjugate-gradient steps in an update",
     AT(COUNT, optimizer.cg_steps), FROM(1, 1e5), ONLY(HF)},
    {"preconditioner", "none|fisher", "of conjugate gradients",
     AT(CHOICE, optimizer.preconditioner), ONLY(HF)},
    {"history", "N", "pairs that lbfgs remembers (10)",
     AT(COUNT, optimizer.history), FROM(1, 1000), ONLY(LBFGS)},

    {"l2", "X", "adds X/2 times the squared weights to the mean loss (0)",
     AT(REAL, optimizer.l2), FROM(0, 1e9), .topic = "Regularizers"},
    {"dropout", "P", "chance of dropping a hidden unit (0)", AT(REAL, regularization.dropout), SHARE},
    {"input-dropout", "P", "chance of dropping an input (0)",
     AT(REAL, regularization.input_dropout), SHARE},
    {"max-norm", "X", "greatest length of a hidden unit's incoming weights; 0 for any (0)",
     AT(REAL, regularization.max_norm), FROM(0, 1e9)},

    {"seed", "N", "of the first weights, the order of rows and dropout (0)",
     AT(COUNT, seed), FROM(0, 0x1p53), .topic = "Running"},
    {"threads", "N", "among which each layer's units are divided (1)",
     AT(COUNT, threads), FROM(1, 1024), .transient = true, .predicts = true},
    {"save", "FILE", "keep the best epoch's model there", AT(TEXT, save), .transient = true},
    {"resume", "[FILE]", "go on from a saved model; alone, from --save's file if it exists",
     AT(OPTIONAL_FILE, resume), .transient = true},
    {"train-error", "", "also report train_error, without dropout",
     AT(FLAG, train_error), .transient = true},
    {"kernels", "SET", "avx512, avx2 or portable (the fastest that the processor has)",
     AT(TEXT, kernels), .transient = true, .predicts = true},
    {"model", "FILE", "the saved model that predict uses",
     AT(TEXT, model), .transient = true, .predicts = true},

    {"distribute", "none|model|downpour|sandblaster", "share the run among mpirun's or srun's ranks",
     AT(CHOICE, distribution.strategy), .transient = true, .topic = "Many ranks"},
    {"servers", "N", "ranks that hold a shard, for downpour and sandblaster (half of them)",
     AT(COUNT, distribution.servers), FROM(1, 1e6), .transient = true, WITH_SERVERS},
    {"push-every", "STEPS", "between a downpour replica's gradients (1)",
     AT(COUNT, distribution.push_every), FROM(1, 1e6), .transient = true, DOWNPOUR},
    {"fetch-every", "STEPS", "between its copies of the weights (1)",
     AT(COUNT, distribution.fetch_every), FROM(1, 1e6), .transient = true, DOWNPOUR},
    {"warm-start", "EPOCHS", "for which one downpour replica trains alone (0.5)",
     AT(REAL, distribution.warm_start), FROM(0, 1e9), .transient = true, DOWNPOUR},
    {"server-timeout", "SECONDS", "until a silent downpour server is replaced (10)",
     AT(REAL, distribution.patience), POSITIVE, .transient = true, DISTRIBUTED},
};
// clang-format on

const size_t option_count = COUNT(option_table);
static_assert(COUNT(option_table) <= MOST_OPTIONS, "struct options keeps the text of each");
