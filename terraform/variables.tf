variable "region" {
  description = "The region in which clusters run."
  type        = string
}

variable "name" {
  description = "The start of every resource's name."
  type        = string
  default     = "bakeoff"

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{0,23}$", var.name))
    error_message = "Write up to 24 lower-case letters, digits and dashes, with a letter first."
  }
}

variable "subnet_ids" {
  description = "Subnets of one VPC of yours, to use in place of a new network."
  type        = list(string)
  default     = []
}

variable "subnets_are_private" {
  description = "Whether subnet_ids lack a route to an internet gateway."
  type        = bool
  default     = false
}

variable "network_range" {
  description = "The addresses of the new network."
  type        = string
  default     = "10.42.0.0/16"
}

variable "expiry_days" {
  description = "How long staged files and EMR's logs stay in the bucket."
  type        = number
  default     = 14

  validation {
    condition     = var.expiry_days >= 1 && floor(var.expiry_days) == var.expiry_days
    error_message = "Write a whole number of days, 1 or more."
  }
}

variable "destroy_bucket_contents" {
  description = "Whether destroying the module also deletes what is in the bucket."
  type        = bool
  default     = false
}

variable "attachable_clusters" {
  description = "The ids of existing EMR clusters on which the operator may run steps."
  type        = list(string)
  default     = []
}

variable "history_buckets" {
  description = "Further buckets from which the operator may read job histories."
  type        = list(string)
  default     = []
}

variable "reaper_schedule" {
  description = "How often the reaper looks for expired leases."
  type        = string
  default     = "rate(10 minutes)"
}

variable "tags" {
  description = "Tags for everything that the module creates."
  type        = map(string)
  default     = {}
}
