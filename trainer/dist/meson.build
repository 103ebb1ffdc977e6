mpi = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
portions = files('portions.c')
if mpi.found()
  hpstrain_mpi = executable('hpstrain-mpi',
    'divided.c', 'divided_model.c', 'downpour.c', 'downpour_replica.c', 'downpour_server.c',
    'main.c', 'packing.c', 'post.c', 'sandblaster.c', 'sandblaster_worker.c', 'shards.c', 'world.c',
    portions,
    dependencies: [trainer, mpi],
    install: true, install_dir: get_option('bindir') / '..' / 'libexec' / 'hps')
endif
