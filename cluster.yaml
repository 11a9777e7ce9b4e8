# A CPU head and autoscaling GPU workers on AWS. Fill in each REPLACE-, then run `ray up cluster.yaml` from this
# folder. docs/cluster.md says what each value must be.
cluster_name: precursa
auth_mode: token
max_workers: 4
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu
  ssh_private_key: ~/.ssh/REPLACE-key-pair.pem

head_node_type: cpu_head
available_node_types:
  cpu_head:
    resources: {CPU: 8}
    node_config:
      <<: &every_node
        ImageId: REPLACE-ami  # with NVIDIA driver 580 or later, since the pinned PyTorch is built for CUDA 13
        # Without a group of your own, Ray makes one that opens SSH to every address.
        SecurityGroupIds: [REPLACE-security-group]
        KeyName: REPLACE-key-pair
        IamInstanceProfile: {Name: REPLACE-instance-profile}
        BlockDeviceMappings:
          - {DeviceName: /dev/sda1, Ebs: {VolumeSize: 150, Encrypted: true}}
      InstanceType: m6i.2xlarge
  gpu_worker:
    min_workers: 0
    max_workers: 4
    resources: {CPU: 4, GPU: 1}
    node_config:
      <<: *every_node
      InstanceType: g6.xlarge  # one L4, which has bf16

file_mounts:
  ~/precursa: .
cluster_synced_files: []
rsync_exclude: [.git]
rsync_filter: [.gitignore]

setup_commands:
  - test -d ~/venv || python3 -m venv ~/venv
  - ~/venv/bin/pip install -c ~/precursa/constraints.txt -e ~/precursa boto3
  # `ray attach`, `ray exec` and the commands below all read ~/.bashrc, and jobs inherit from `ray start`.
  - >-
    grep -q PRECURSA_STORAGE ~/.bashrc || echo 'export PATH=~/venv/bin:$PATH
    PRECURSA_BUCKET=s3://REPLACE-bucket PRECURSA_STORAGE=s3://REPLACE-bucket/checkpoints
    RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled MLFLOW_DISABLE_TELEMETRY=true' >> ~/.bashrc
head_setup_commands:
  # For jobs, and as much for `precursa promote` in a shell, which would otherwise open an empty store of its own.
  - >-
    grep -q MLFLOW_TRACKING_URI ~/.bashrc ||
    echo 'export MLFLOW_TRACKING_URI=http://$(hostname -I | cut -d" " -f1):5000' >> ~/.bashrc
worker_setup_commands:
  - ~/venv/bin/python ~/precursa/scripts/use_faiss_gpu.py

head_start_ray_commands:
  - ray stop
  # MLflow has no login: it listens on the private address, where the security group admits only the cluster.
  - >-
    HEAD=$(hostname -I | cut -d' ' -f1);
    setsid nohup mlflow server --host $HEAD --port 5000 --allowed-hosts "$HEAD:5000,localhost:5000"
    --backend-store-uri sqlite:///$HOME/mlflow.db --artifacts-destination $PRECURSA_BUCKET/mlflow
    >> ~/mlflow.log 2>&1 < /dev/null & sleep 1
  # Started in the checkout, so that `ray job submit jobs/train.py` finds the file. `ray up` runs every command with
  # OMP_NUM_THREADS=1, which each job would inherit. `launches` keeps Ray from replacing failed workers without end.
  - >-
    cd ~/precursa; ulimit -n 65536; unset OMP_NUM_THREADS; RAY_enable_autoscaler_v2=1
    ray start --head --port=6379 --dashboard-host=127.0.0.1 --autoscaling-config=~/ray_bootstrap_config.yaml &&
    { RAY_ADDRESS=auto setsid nohup python -m precursa.pipelines.launches >> ~/launches.log 2>&1 < /dev/null & sleep 1; }
worker_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; unset OMP_NUM_THREADS;
    MLFLOW_TRACKING_URI=http://$RAY_HEAD_IP:5000 ray start --address=$RAY_HEAD_IP:6379
