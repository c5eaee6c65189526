#pragma once

// Predicts an object's motion between updates as the Second Life viewer does.

#include <flockwire/core/time.hpp>
#include <flockwire/lludp/object_motion.hpp>

namespace flockwire::lludp {

/// The motion that the viewer makes of an update: in real time, with a unit rotation and the velocity of that instant.
/// `dilation` is the region's speed, from 0 to 1.
ObjectMotion in_real_time(const ObjectMotion& sent, double dilation);

/// At constant acceleration and angular velocity.
ObjectMotion carried_on(const ObjectMotion& motion, Duration elapsed);

/// A child's motion in the frame that its parent's is given in.
ObjectMotion composed(const ObjectMotion& parent, const ObjectMotion& child);

Kinematics to_kinematics(const ObjectMotion& motion);

}  // namespace flockwire::lludp
